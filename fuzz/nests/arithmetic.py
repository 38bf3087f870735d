"""The types of a nest's data, and operations on them that are defined for all operands.

In the nest, `T` is the type of elements. Every operand is converted to `U`, which is unsigned for
integers that could overflow.
"""

from dataclasses import dataclass

from choices import Choices


@dataclass(frozen=True)
class Arithmetic:
    element: str
    computed: str
    # What else an array may hold. None is wider than an integer `computed`.
    others: tuple[str, ...]

    @property
    def is_integer(self) -> bool:
        return content(self.element) == "INTEGERS"

    @property
    def is_complex(self) -> bool:
        return "_Complex" in self.element

    def less(self, left: str, right: str) -> str:
        prefix = "__real__ (T)" if self.is_complex else "(T)"
        return f"{prefix}({left}) < {prefix}({right})"

    def least(self, left: str, right: str) -> str:
        return f"(U)({self.less(left, right)} ? (T)({left}) : (T)({right}))"

    def greatest(self, left: str, right: str) -> str:
        return f"(U)({self.less(right, left)} ? (T)({left}) : (T)({right}))"

    def damped(self, value: str) -> str:
        """Keeps a recurrence finite, since infinities and NaNs would hide a wrong order."""
        return f"({value})" if self.is_integer else f"({value}) * (U)0.1875"

    def divided(self, value: str, by: str) -> str:
        if self.is_integer:
            return f"({value}) / (({by}) % 4 | 1)"
        return f"({value}) / (24 + {by})"

    def risky(self, choices: Choices, value: str, by: str) -> str:
        """Raises a floating-point exception if it runs on zeros, or without its test."""
        if self.is_integer or self.is_complex:
            return self.divided(value, by)
        return choices.pick(
            [
                f"({value}) / ({by})",
                f"({by} != 0 ? ({value}) / ({by}) : 0)",
                f"({by} > 0 ? (U)sqrt({by}) * ({value}) : {value})",
            ]
        )

    def call(self, choices: Choices, value: str) -> str:
        if self.is_integer:
            return choices.pick([f"(({value}) >> 3)", f"(U)(T)scramble({value})", f"~({value})"])
        if self.is_complex:
            return f"~({value})"
        suffix = "f" if self.computed == "float" else ""
        return choices.pick(
            [
                f"fabs{suffix}({value})",
                f"sqrt{suffix}(fabs{suffix}({value}))",
                # Of two zeros, fmin may return either.
                f"fmin{suffix}({value}, 0.5)",
                f"floor{suffix}({value})",
                f"(U)smooth({value})",
            ]
        )


def content(element: str) -> str:
    """The `enum content` of nests.h."""
    return "DOUBLES" if "double" in element else "FLOATS" if "float" in element else "INTEGERS"


_NARROW = ("short", "unsigned char", "signed char", "unsigned short")


def choose_arithmetic(choices: Choices, integers: float) -> Arithmetic:
    if not choices.chance(integers):
        return choices.weighted(
            (12, Arithmetic("double", "double", ("float",))),
            (8, Arithmetic("float", "float", ("double",))),
            (0.6, Arithmetic("double _Complex", "double _Complex", ("double _Complex",))),
            (0.4, Arithmetic("float _Complex", "float _Complex", ("float _Complex",))),
        )
    return choices.weighted(
        (3, Arithmetic("unsigned", "unsigned", _NARROW)),
        (5, Arithmetic("int", "unsigned", _NARROW)),
        (2, Arithmetic("long", "unsigned long", ("int", "unsigned", "short"))),
        (1, Arithmetic("unsigned long", "unsigned long", ("int", "unsigned char"))),
        (1, Arithmetic("short", "unsigned", ("int", "unsigned char"))),
        (1, Arithmetic("unsigned char", "unsigned", ("int", "short"))),
        # No term has more than four factors, so these are the signed operations that are safe.
        (1, Arithmetic("signed char", "int", ("signed char",))),
    )

"""Everything that is decided about a case before it is written out."""

from dataclasses import dataclass

from choices import Choices

from .arithmetic import Arithmetic
from .calls import Call, choose_calls, choose_constants
from .layouts import Layout, Style, choose_layouts, is_declarable
from .tree import Names, Node

LIMITS = {
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (-(2**63), 2**63 - 1),
    "unsigned long": (0, 2**64 - 1),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "signed char": (-(2**7), 2**7 - 1),
    "unsigned char": (0, 2**8 - 1),
}


@dataclass(frozen=True)
class Plan:
    name: str
    nest: list[Node]
    names: Names
    arithmetic: Arithmetic
    calls: list[Call]
    constants: dict[str, int]
    layouts: dict[str, Layout]
    # The type of the parameters, and of all index expressions.
    index: str
    # The type of the scalars.
    scalar: str
    # The type of the parameter `bias`, which moves counters to the ends of that type.
    biased: str | None
    # No call makes two arrays overlap, which allows `memcpy`.
    disjoint: bool
    restrict: bool
    # Parameters and pointers are loaded from a struct.
    in_struct: bool

    @property
    def parameters(self) -> list[str]:
        return list(self.calls[0].values)

    @property
    def pointers(self) -> dict[str, Layout]:
        return {name: it for name, it in self.layouts.items() if it.style is not Style.STATIC}

    @property
    def members(self) -> list[str]:
        if not self.in_struct:
            return []
        plain = [name for name, layout in self.pointers.items() if layout.style is not Style.VLA]
        return self.parameters + plain

    @property
    def redirected(self) -> str | None:
        """The array whose base pointer `handle` points at in some calls."""
        if "handle" not in self.names.words or not self.in_struct:
            return None
        flat = (name for name, layout in self.pointers.items() if layout.style is Style.FLAT)
        return next(flat, None)


def choose_plan(choices: Choices, name: str, nest: list[Node], arithmetic: Arithmetic) -> Plan:
    names = Names(nest)
    constants = choose_constants(choices, names)
    calls = choose_calls(choices, nest, names, constants)
    index = choices.weighted((6, "int"), (3, "long"), (1.3, "unsigned"), (1.7, "unsigned long"))
    if index.startswith("unsigned"):
        if calls[0].footprint.needs_sign:
            index = "int"
        else:
            calls = [call for call in calls if not call.footprint.needs_sign]
    layouts = choose_layouts(choices, names, arithmetic, calls, constants)
    calls = [call for call in calls if is_declarable(layouts, call)]
    biased = choices.pick(list(LIMITS)[:4]) if choices.chance(0.12) else None
    disjoint = choices.chance(0.15)
    # What a handler sees of restricted memory after `abort` is not defined.
    restrict = disjoint and not names.swapped and "abort" not in names.words and choices.chance(0.6)
    is_overwritten = bool({"mark", "handle"} & names.words)
    in_struct = bool(calls[0].values) and (is_overwritten or choices.chance(0.15))
    # A signed sum could outgrow `int`.
    narrow = arithmetic.computed == "int" or choices.chance(0.5)
    return Plan(
        name=name,
        nest=nest,
        names=names,
        arithmetic=arithmetic,
        calls=calls,
        constants=constants,
        layouts=layouts,
        index=index,
        scalar=arithmetic.element if narrow else arithmetic.computed,
        biased=biased,
        disjoint=disjoint,
        restrict=restrict,
        in_struct=in_struct,
    )

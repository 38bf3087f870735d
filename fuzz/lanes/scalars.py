"""The types of values, and operations on them that are defined for all operands."""

from dataclasses import dataclass

from choices import Choices


@dataclass(frozen=True)
class Scalar:
    # As lanes.h names it.
    name: str

    def __str__(self) -> str:
        return self.name

    @property
    def bits(self) -> int:
        return int(self.name[1:])

    @property
    def is_float(self) -> bool:
        return self.name[0] == "f"

    @property
    def is_unsigned(self) -> bool:
        return self.name[0] == "u"

    @property
    def wrapping(self) -> "Scalar":
        """The type in which this one's integer arithmetic cannot overflow."""
        return U64 if self.bits == 64 else U32

    @property
    def suffix(self) -> str:
        """Of floating-point literals and of libm's functions."""
        return "f" if self == F32 else ""

    @property
    def layout(self) -> str:
        """For lanes.h."""
        return (self.suffix or "d") if self.is_float else str(self.bits // 8)


I32, U32, U64, F32, F64 = map(Scalar, ("i32", "u32", "u64", "f32", "f64"))
INTEGERS: tuple[Scalar, ...] = (
    I32,
    I32,
    I32,
    U32,
    U32,
    U64,
    *map(Scalar, ("i64", "i16", "u16", "i8", "u8")),
)
FLOATS: tuple[Scalar, ...] = (F32, F64)


@dataclass(frozen=True)
class Value:
    type: Scalar
    # It has no side effect, and needs no parentheses as an operand.
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Guarded:
    """A value that may be computed only where a test holds."""

    test: str
    value: Value


def constant(choices: Choices, type: Scalar) -> Value:
    if type.is_float:
        number = choices.pick(("1.0", "0.5", "0.0", "2.0", "0.3", "-1.25", "1.7", "-0.1"))
        return Value(type, number + type.suffix)
    top = 1 << type.bits - 1
    integer = choices.pick((1, 0, 2, 3, 5, 7, 13, 100, -1, -4, hex(top), hex(top - 1)))
    is_plain = type == I32 and isinstance(integer, int)
    return Value(type, str(integer) if is_plain else f"({type}){integer}")


def truncated(value: Value, to: Scalar) -> Guarded:
    """A floating-point value as an integer."""
    high = f"0x1p{to.bits - (not to.is_unsigned)}{value.type.suffix}"
    low = "-1" if to.is_unsigned else f"-{high}"
    return Guarded(f"{value} > {low} && {value} < {high}", Value(to, f"({to}){value}"))


def converted(value: Value, to: Scalar) -> Value:
    if value.type == to:
        return value
    if value.type.is_float and not to.is_float:
        guarded = truncated(value, to)
        return Value(to, f"({guarded.test} ? {guarded.value} : 0)")
    return Value(to, f"({to}){value}")


def combined(left: Value, operator: str, right: Value) -> Value:
    """Adds, subtracts, multiplies or combines the bits of two values of one type."""
    type = left.type
    if type.is_float or type == type.wrapping or (type.bits >= 32 and operator in "&|^"):
        return Value(type, f"({left} {operator} {right})")
    fits_int = type.bits < 32 and (type.name, operator) != ("u16", "*")
    cast = "" if fits_int else f"({type.wrapping})"
    return Value(type, f"({type})({cast}{left} {operator} {right})")


def logarithm(value: Value) -> Value:
    """Of one less than the value, which hides the operand's sign.

    If LLVM knows that the operand is positive, it may move the call out of the test that says so,
    and then even the plain build sets errno wrongly.
    """
    return Value(value.type, f"log{value.type.suffix}({value} - 1)")


def kept(value: Value) -> str:
    """The statement that makes a value part of the program's output."""
    return f"keep_{value.type if value.type.is_float else 'integer'}({value});"

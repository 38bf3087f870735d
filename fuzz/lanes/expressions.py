"""Values and conditions. None has a side effect, not even on errno."""

from collections.abc import Callable

from .accesses import guarded_load, key, loaded, read
from .arrays import Shape
from .scalars import (
    I32,
    Guarded,
    Scalar,
    Value,
    combined,
    constant,
    converted,
    logarithm,
    truncated,
)
from .scope import Scope


def operand(scope: Scope, type: Scalar, uniform: bool = False) -> Value:
    """A variable, a counter or an element, converted to the type."""
    choices = scope.choices
    variables = [each for each in scope.variables if each.is_uniform == uniform]
    alike = [each for each in variables if each.type.is_float <= type.is_float]
    unread = [each for each in alike if each.is_unread]
    if unread and not choices.chance(0.45):
        return converted(read(scope, choices.pick(unread)), type)
    counters = [each.name for each in scope.counters if each.is_uniform or not uniform]
    counters += ["i"] if scope.in_kernel and not uniform else []
    if counters and choices.chance(0.3 if uniform else 0.1):
        return Value(type, f"({type}){choices.pick(counters)}")
    if scope.in_kernel and not uniform and (not alike or choices.chance(0.55)):
        return converted(loaded(scope, type), type)
    if not variables:
        return constant(choices, type)
    return converted(read(scope, choices.pick(alike or variables)), type)


def guarded(scope: Scope, type: Scalar) -> Guarded:
    """Without its test, it could trap, raise an exception flag or set errno."""
    choices = scope.choices
    if scope.in_kernel and choices.chance(0.4):
        return guarded_load(scope, type)
    if not type.is_float and choices.chance(0.2):
        return truncated(operand(scope, scope.program.float_type()), type)
    by = operand(scope, type, choices.chance(0.15))
    if type.is_float and choices.chance(0.45):
        if choices.chance(0.15):
            return Guarded(f"{by} > 1", logarithm(by))
        return Guarded(
            f"{by} {choices.pick(('>=', '>'))} 0", Value(type, f"sqrt{type.suffix}({by})")
        )
    left = operand(scope, type, choices.chance(0.15))
    if type.is_float:
        test = choices.pick([f"{by} != 0", f"{by} > 0", f"fabs{type.suffix}({by}) > 0.25f"])
        return Guarded(test, Value(type, f"({left} / {by})"))
    if choices.chance(0.3):
        shift = choices.pick([f"{left} >> {by}", f"({type.wrapping}){left} << {by}"])
        return Guarded(f"(u64){by} < {type.bits}", Value(type, f"({type})({shift})"))
    test = f"{by} != 0"
    if type.bits >= 32 and not type.is_unsigned:
        exact = f"{test} && ({by} != -1 || {left} != INT{type.bits}_MIN)"
        test = choices.pick([f"{by} > 0", f"{test} && {by} != -1", exact])
    return Guarded(test, Value(type, f"({type})({left} {choices.pick('/%')} {by})"))


def _float_operation(scope: Scope, type: Scalar, depth: int) -> str:
    choices, suffix = scope.choices, type.suffix
    inner = value(scope, type, depth - 1)
    function = choices.pick(("fabs", "fmin", "fmax", "floor", "sqrt", "negate", "divide"))
    match function:
        case "fmin" | "fmax" if choices.chance(0.5):
            # Of two zeros, these may return either. The sum is +0 for both.
            return f"({function}{suffix}({inner}, {operand(scope, type)}) + 0)"
        case "fmin" | "fmax":
            return f"{function}{suffix}({inner}, {choices.pick(('0.5f', '-1.0f', '2.0f'))})"
        case "sqrt":
            return f"sqrt{suffix}(fabs{suffix}({inner}))"
        case "negate":
            return f"(- {inner})"
        case "divide":
            return f"({inner} / {operand(scope, type) if choices.chance(0.6) else 3})"
    return f"{function}{suffix}({inner})"


def _integer_operation(scope: Scope, type: Scalar, depth: int) -> str:
    choices = scope.choices
    inner = value(scope, type, depth - 1)
    options: list[Callable[[], str]] = [
        lambda: f"{inner} >> {choices.between(1, 7)}",
        lambda: f"({type.wrapping}){inner} << ({key(scope)} & {type.bits - 1})",
        lambda: f"{inner} {choices.pick('/%')} {choices.pick((3, 4, 7, 10))}",
        lambda: f"~{inner}",
        # These are signed, and cannot overflow.
        lambda: f"(i16){inner} {choices.pick('*+-')} (i16){operand(scope, type)}",
        lambda: f"{inner} / 2 {choices.pick('+-')} {operand(scope, type)} / 4",
        lambda: f"__builtin_popcountll({inner})",
    ]
    return f"({type})({choices.pick(options)()})"


def value(scope: Scope, type: Scalar, depth: int = 2) -> Value:
    choices = scope.choices
    if depth == 0 or not choices.chance(0.75 if depth > 1 else 0.4):
        if not choices.chance(0.88):
            return constant(choices, type)
        return operand(scope, type, choices.chance(0.1))

    def arithmetic() -> str:
        operator = choices.pick("+*-+*" if type.is_float else "+*-+^&|+")
        return combined(value(scope, type, depth - 1), operator, value(scope, type, depth - 1)).text

    def selection() -> str:
        test = condition(scope, 0)
        return f"({test} ? {value(scope, type, depth - 1)} : {value(scope, type, 0)})"

    def protected() -> str:
        risky = guarded(scope, type)
        return f"({risky.test} ? {risky.value} : {value(scope, type, 0)})"

    def extreme() -> str:
        left, right = operand(scope, type), value(scope, type, 0)
        return f"({left} {choices.pick('<>')} {right} ? {left} : {right})"

    def either_array() -> str:
        first, second = (scope.program.array(type, Shape.LINE) for _ in range(2))
        return f"({condition(scope, 0)} ? {first} : {second})[i]"

    operation = _float_operation if type.is_float else _integer_operation
    options: list[tuple[float, Callable[[], str]]] = [
        (12, arithmetic),
        (4, lambda: operation(scope, type, depth)),
        (1.5, selection),
        (1.5, protected),
        (1, extreme),
        (0.4, lambda: f"({type})({_comparison(scope)})"),
        *([(0.3, either_array)] if scope.in_kernel else []),
    ]
    return Value(type, choices.weighted(*options)())


def _comparison(scope: Scope, uniform: bool = False) -> str:
    choices = scope.choices
    type = choices.pick((I32, scope.program.any_type())) if uniform else scope.program.any_type()
    left = operand(scope, type, uniform)
    if not type.is_float and choices.chance(0.3):
        return f"({left} & {choices.pick((1, 2, 3, 4))}) {choices.pick(('!=', '=='))} 0"
    operator = choices.weighted((4, "<"), (4, ">"), (2, "<="), (2, ">="), (0.6, "=="), (1, "!="))
    if not uniform and choices.chance(0.4):
        return f"{left} {operator} {operand(scope, type, choices.chance(0.3))}"
    limits = ("0", "1", "0.5f", "-1") if type.is_float else ("2", "1", "5")
    return f"{left} {operator} {choices.pick(limits)}"


def condition(scope: Scope, depth: int = 1) -> str:
    """As an operand of anything but `?:`, it needs parentheses."""
    choices = scope.choices

    def joined() -> str:
        operator = choices.weighted((4, "&&"), (4, "||"), (1, "&"), (0.5, "!="))
        return f"({condition(scope, depth - 1)}) {operator} ({condition(scope, depth - 1)})"

    def protected() -> str:
        risky = guarded(scope, scope.program.any_type())
        test = f"{risky.value} > 1"
        return choices.pick([f"{risky.test} && {test}", f"!({risky.test}) || {test}"])

    options: list[tuple[float, Callable[[], str]]] = [(12, lambda: _comparison(scope))]
    if scope.in_kernel:
        by_position = ("i & 1", "i % 3 == 0", "i < 37", "i >= m", "i == q", "i != n - 1", "i & 16")
        options += [
            (2, lambda: _comparison(scope, uniform=True)),
            (1, lambda: choices.pick(("q > 2", "q != 0", "m & 1", "n > 10"))),
            (1.5, lambda: choices.pick(by_position)),
        ]
    if depth > 0:
        options += [(3.5, joined), (1, protected), (0.7, lambda: f"!({_comparison(scope)})")]
    return choices.weighted(*options)()

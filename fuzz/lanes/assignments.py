"""Statements that compute a value and put it somewhere."""

from .accesses import guarded_store, loaded, read, stored, written
from .expressions import condition, guarded, operand, value
from .scalars import Value, combined, converted, logarithm
from .scope import Scope, Variable, braced


def target(scope: Scope) -> Value:
    choices = scope.choices
    if scope.in_kernel and choices.chance(0.3):
        return stored(scope, scope.program.any_type())
    return written(scope, choices.pick([each for each in scope.variables if each.is_mutable]))


def updated(scope: Scope, place: Value, by: Value) -> str:
    """Keeps something of the old value."""
    operator = scope.choices.pick("++-*" if place.type.is_float else "++-^")
    return f"{place} = {combined(place, operator, converted(by, place.type))};"


def declaration(scope: Scope) -> list[str]:
    return [scope.declare(value(scope, scope.program.any_type()))]


def assignment(scope: Scope) -> list[str]:
    place = target(scope)
    new = value(scope, place.type)
    if scope.depth == 0 or scope.choices.chance(0.8 if scope.trips > 1 else 0.4):
        return [updated(scope, place, new)]
    return [f"{place} = {new};"]


def store(scope: Scope) -> list[str]:
    choices, type = scope.choices, scope.program.any_type()
    if choices.chance(0.15):
        risky = guarded_store(scope, type)
        return [f"if ({risky.test}) {risky.value} = {value(scope, type)};"]
    place = stored(scope, type)
    test = f"if ({condition(scope)}) " if choices.chance(0.35) else ""
    return [f"{test}{place} = {value(scope, place.type)};"]


def guarded_assignment(scope: Scope) -> list[str]:
    choices = scope.choices
    if scope.jumps and choices.chance(0.2):
        risky = guarded(scope, scope.program.any_type())
        return [f"if (!({risky.test})) {choices.pick(scope.jumps)}", scope.declare(risky.value)]
    place = target(scope)
    risky = guarded(scope, place.type)
    line = f"{place} = {risky.value};"
    if choices.chance(0.3):
        return braced(f"if ({risky.test})", [f"if ({condition(scope, 0)}) {line}"])
    return [f"if ({risky.test}) {line}"]


def through_pointer(scope: Scope) -> list[str]:
    """Writes one of two variables, which keeps both in memory for a while."""
    choices = scope.choices
    mutable = [each for each in scope.variables if each.is_mutable]
    first = choices.pick(mutable)
    second = choices.pick([each for each in mutable if each.type == first.type])
    test, new = condition(scope, 0), value(scope, first.type, 1)
    return [f"*({test} ? &{written(scope, first)} : &{written(scope, second)}) = {new};"]


def library_call(scope: Scope) -> list[str]:
    """It may set errno. With one call in a statement, the order of the calls is defined."""
    choices, type = scope.choices, scope.program.float_type()
    function = choices.weighted((3, "sqrt"), (2, "log"), (2, "exp"), (1, "pow"))
    if function == "log":
        return [scope.declare(logarithm(operand(scope, type)))]
    arguments = operand(scope, type).text
    if function == "exp" and choices.chance(0.4):
        arguments += " * 200"
    if function == "pow":
        # LLVM computes pow in other ways if it knows an operand.
        if not scope.in_kernel:
            return declaration(scope)
        arguments = ", ".join(converted(loaded(scope, type), type).text for _ in range(2))
    return [scope.declare(Value(type, f"{function}{type.suffix}({arguments})"))]


def live_sum(scope: Scope, variables: list[Variable]) -> Value | None:
    """A value that depends on each of the variables whose computation could otherwise be dead."""
    values = [read(scope, each) for each in variables if each.is_unread or each.is_changed]
    if not values:
        return None
    total = values.pop()
    for each in values:
        if total.type.is_float and not each.type.is_float:
            each = converted(each, total.type)
        total = combined(converted(total, each.type), "+", each)
    return total

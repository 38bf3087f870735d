"""Values that pass from one iteration to the next in ways that a vectorizer can know."""

from collections.abc import Callable

from .arrays import Content
from .assignments import target, updated
from .expressions import condition, operand, value
from .scalars import I32, Scalar, Value, combined, constant, kept
from .scope import Scope, braced


def outer_variable(scope: Scope, type: Scalar, initial: str | None = None) -> Value:
    """It is declared before the kernel's loop, and is part of the output."""
    program = scope.program
    variable = Value(type, program.fresh("r"))
    program.before.append(f"{type} {variable} = {initial or constant(scope.choices, type)};")
    program.after.append(kept(variable))
    return variable


def _sometimes(scope: Scope, probability: float) -> str:
    return f"if ({condition(scope)}) " if scope.choices.chance(probability) else ""


def _reduction(scope: Scope) -> list[str]:
    choices, type = scope.choices, scope.program.any_type()
    total = outer_variable(scope, type, "-0.0" if type.is_float and choices.chance(0.2) else None)
    operator = choices.pick("+++++-*" if type.is_float else "+++++-*^|&")
    return [
        f"{_sometimes(scope, 0.3)}{total} = {combined(total, operator, value(scope, type))};"
        for _ in range(choices.weighted((5, 1), (1, 2)))
    ]


def _total_in_memory(scope: Scope) -> list[str]:
    type = scope.program.any_type()
    total, place = outer_variable(scope, type), scope.program.new_array(type, "1", is_written=True)
    update = f"{total} = {combined(total, scope.choices.pick('++-'), value(scope, type))}"
    return [f"{_sometimes(scope, 0.5)}*{place} = {update};"]


def _count(scope: Scope) -> list[str]:
    effect = scope.choices.pick(("++", " = 1"))
    return [f"if ({condition(scope)}) {outer_variable(scope, I32, '0')}{effect};"]


def _extreme(scope: Scope) -> list[str]:
    choices, type = scope.choices, scope.program.any_type()
    best, new = outer_variable(scope, type), operand(scope, type)
    test = f"{new} {choices.pick(('<', '>', '<=', '>='))} {best}"
    if choices.chance(0.6):
        position = outer_variable(scope, I32, "-1")
        return braced(f"if ({test})", [f"{best} = {new};", f"{position} = i;"])
    if type.is_float and choices.chance(0.4):
        # Of two zeros, these may return either. The sum is never -0.
        return [f"{best} = {choices.pick(('fmin', 'fmax'))}{type.suffix}({best}, {new} + 0);"]
    return [f"{best} = {test} ? {new} : {best};"]


def _last_value(scope: Scope) -> list[str]:
    type = scope.program.any_type()
    return [f"{_sometimes(scope, 0.7)}{outer_variable(scope, type)} = {value(scope, type, 1)};"]


def _recurrence(scope: Scope) -> list[str]:
    type = scope.program.any_type()
    previous, new = outer_variable(scope, type), value(scope, type)
    return [scope.declare(previous), f"{previous} = {new};"]


def _induction(scope: Scope) -> list[str]:
    type = scope.program.any_type()
    variable, step = outer_variable(scope, type), constant(scope.choices, type)
    return [f"{variable} = {combined(variable, '+', step)};", scope.declare(variable)]


def _packed(scope: Scope, stores: bool) -> list[str]:
    """Compresses or expands. If flags decide, the array has no element to spare."""
    program, type = scope.program, scope.program.any_type()
    if scope.choices.chance(0.5):
        flags = program.subscripts(Content.FLAGS)
        test, length = f"{flags}[i]", f"count_flags({flags})"
    else:
        test, length = condition(scope), "n"
    array = program.new_array(type, f"{length} * {scope.trips}", is_written=stores)
    place = f"{array}[{outer_variable(scope, I32, '0')}++]"
    if stores:
        return [f"if ({test}) {place} = {value(scope, type, 1)};"]
    inner = scope.nested()
    take = inner.declare(Value(type, place))
    use = updated(scope, target(scope), Value(type, inner.variables[-1].name))
    return braced(f"if ({test})", [take, use])


def carried(scope: Scope) -> list[str]:
    options: list[tuple[float, Callable[[Scope], list[str]]]]
    options = [(5, _reduction), (1, _count), (2.5, _extreme), (2, _last_value)]
    if scope.depth == 0:
        options += [(2.5, _recurrence), (1, _induction)]
    if scope.trips > 1:
        options += [(2, _total_in_memory)]
    if scope.trips <= 16:
        weight = 1 if scope.trips == 1 else 0.2
        options += [
            (1.5 * weight, lambda scope: _packed(scope, stores=True)),
            (weight, lambda scope: _packed(scope, stores=False)),
        ]
    return scope.choices.weighted(*options)(scope)

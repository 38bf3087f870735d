"""Statements that make an iteration depend on earlier ones."""

from .accesses import key
from .arrays import MOST_Q, Content
from .assignments import updated
from .carried import outer_variable
from .expressions import condition, value
from .scalars import Value, combined
from .scope import Scope, Variable


def _when(scope: Scope) -> str:
    """A dependence may be rare, or turn up late."""
    if not scope.choices.chance(0.5):
        return ""
    return f"if ({scope.choices.pick((condition(scope), 'i > 40', 'i % 29 == 28', 'q == 1'))}) "


def _through_scalar(scope: Scope) -> list[str]:
    variable = outer_variable(scope, scope.program.any_type())
    line = _when(scope) + updated(scope, variable, value(scope, variable.type, 1))
    scope.variables.append(Variable(variable.type, variable.text))
    return [line]


def _through_neighbour(scope: Scope) -> list[str]:
    choices, type = scope.choices, scope.program.any_type()
    distance = choices.pick(("1", "2", "3", "4", "7", "8", "15", "16", "31", "q", "m"))
    array = scope.program.new_array(type, f"n + {distance}", is_written=True)
    source, place = choices.shuffled([f"{array}[i]", f"{array}[i + {distance}]"])
    if choices.chance(0.5):
        new = combined(Value(type, source), "+", value(scope, type, 1))
        return [f"{_when(scope)}{place} = {new};"]
    return [f"{_when(scope)}{place} = {value(scope, type)};", scope.declare(Value(type, source))]


def _through_subscript(scope: Scope) -> list[str]:
    choices, program, type = scope.choices, scope.program, scope.program.any_type()
    length = choices.pick(("n", "16", str(MOST_Q + 1)))
    if length == "n":
        subscript = f"{program.subscripts(Content.KEYS)}[i]"
    else:
        subscript = f"{key(scope)} & 15" if length == "16" else choices.pick(("q", "0", "i & 3"))
    array = program.new_array(type, length, is_written=True)
    place, new = Value(type, f"{array}[{subscript}]"), value(scope, type, 1)
    line = updated(scope, place, new) if choices.chance(0.6) else f"{place} = {new};"
    lines = [_when(scope) + line]
    if choices.chance(0.4):
        lines.append(scope.declare(Value(type, f"{array}[i % {length}]")))
    return lines


def _early_exit(scope: Scope) -> list[str]:
    return [f"if (i > {scope.choices.pick(('q', '20', '70'))} && ({condition(scope)})) break;"]


def dependence(scope: Scope) -> list[str]:
    """Only for the outermost level of the body."""
    options = ((3, _through_scalar), (4, _through_neighbour), (4, _through_subscript))
    return scope.choices.weighted(*options, (1, _early_exit))(scope)

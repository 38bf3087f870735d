"""Writes the function that holds the counted loop."""

import re

from .accesses import loaded
from .arrays import Array, Content, Shape
from .assignments import live_sum
from .dependences import dependence
from .program import Program
from .scalars import I32
from .scope import Scope, Variable, braced
from .scratch import scratch_row
from .statements import statement

# Each keeps i at least 0 and less than n.
_HEADERS = (
    (14, "i = 0; i < n; i++"),
    (2, "i = q; i < n; i++"),
    (1, "i = 1; i + 1 < n; i++"),
    (1, "i = 0; i != n; i++"),
    (1, "i = n; i-- > 0;"),
    (0.7, "i = 0; i < n; i += 2"),
)


def _body(scope: Scope, has_dependence: bool) -> list[str]:
    choices, program = scope.choices, scope.program
    lines = [scope.declare(loaded(scope, program.any_type())) for _ in range(choices.between(1, 2))]
    if choices.chance(0.2):
        lines += scratch_row(scope)
    if has_dependence:
        later = choices.between(0, program.budget)
        while program.budget > later:
            lines += statement(scope)
        lines += dependence(scope)
    while program.budget > 0:
        lines += statement(scope)
    # Integers and floating-point values go to different arrays, so that a NaN hides less.
    for is_float in (False, True):
        alike = [each for each in scope.variables if each.type.is_float == is_float]
        if total := live_sum(scope, alike):
            lines.append(f"{program.new_array(total.type, Shape.LINE, True)}[i] = {total};")
    return lines


def _overlapping_pair(program: Program) -> tuple[Array, Array] | None:
    data = [each for each in program.arrays if each.content is Content.DATA]
    pairs = [
        (first, second)
        for first in data
        for second in data
        if first.is_written and second is not first and second.element == first.element
    ]
    tables = [pair for pair in pairs if pair[1].shape is Shape.TABLE]
    if tables and program.choices.chance(0.5):
        pairs = tables
    return program.choices.pick(pairs) if pairs else None


def _parameters(program: Program) -> dict[str, str]:
    """The declaration of each size and array."""
    choices = program.choices
    declarations = {name: f"{program.index} {name}" for name in "nmq"}
    share = choices.weighted((4, 0.0), (4, 1.0), (2, 0.5))
    for array in program.arrays:
        restricts = share == 1 or (share > 0 and choices.chance(share))
        qualifier = "restrict " if restricts and array not in (program.pair or ()) else ""
        const = "" if array.is_written else "const "
        declarations[array.name] = f"{const}{array.element} *{qualifier}{array}"
    return declarations


def write_kernel(program: Program) -> list[str]:
    choices = program.choices
    scope = Scope(program, in_kernel=True, jumps=["continue;"])
    real = program.float_type()
    for type, name in ((I32, "u"), (real, "x")):
        scope.variables.append(
            Variable(type, name, is_mutable=False, is_uniform=True, is_unread=False)
        )
    hazard = choices.weighted((78, None), (11, "dependence"), (11, "overlap"))
    body = _body(scope, hazard == "dependence")
    if hazard == "overlap":
        program.pair = _overlapping_pair(program)

    header = choices.weighted(*_HEADERS)
    if choices.chance(0.1):
        loop = [f"{program.index} i;", *braced(f"for ({header})", body), "keep_integer(i);"]
    else:
        loop = braced(f"for ({program.index} {header})", body)
    lines = [*program.before, *loop, *program.after]

    declarations = _parameters(program)
    parameters = ["i32 u", f"{real} x"]
    if choices.chance(0.2):
        program.members = [name for name in declarations if name == "n" or choices.chance(0.8)]
        members = " ".join(f"{declarations.pop(name)};" for name in program.members)
        program.definitions.append(f"struct {program.name}_world {{ {members} }};")
        parameters.append(f"struct {program.name}_world *w")
        pattern = re.compile(rf"\b({'|'.join(program.members)})\b")
        lines = [pattern.sub(r"w->\1", line) for line in lines]
    parameters += declarations.values()
    return braced(f"NOINLINE void {program.name}_kernel({', '.join(parameters)})", lines)

"""Rows that are declared outside the kernel's loop, and that each iteration uses again."""

from .accesses import key
from .arrays import MOST_M
from .expressions import condition
from .privates import filling
from .program import Program
from .scalars import Scalar, Value, kept
from .scope import Scope, Variable, braced


def _allocate(program: Program, type: Scalar, length: str, is_read_first: bool) -> str:
    choices = program.choices
    storage = choices.pick(("local", "heap", "static", "parameter"))
    if storage == "parameter":
        return program.new_array(type, length, is_written=True).name
    name, room = program.fresh("t"), str(MOST_M) if length == "m" else length
    if storage == "static":
        name = f"{program.name}_{name}"
        program.definitions.append(f"static {type} {name}[{room}];")
        program.setup.append(f'watch({name}, "{type.layout}", {room}, DATA);')
        return name
    if storage == "heap":
        program.before.append(f"{type} *{name} = malloc({length} * sizeof({type}));")
    else:
        program.before.append(f"{type} {name}[{choices.pick((room, length))}];")
    is_kept = choices.chance(0.5)
    each = f"for (int k = 0; k < {length}; k++)"
    if is_kept or is_read_first:
        program.before.append(f"{each} {name}[k] = k;")
    if is_kept:
        program.after.append(f"{each} {kept(Value(type, f'{name}[k]'))}")
    if storage == "heap":
        program.after.append(f"free({name});")
    return name


def scratch_row(scope: Scope) -> list[str]:
    """Only for the outermost level of the body. Later statements read and write the row."""
    choices, type = scope.choices, scope.program.any_type()
    length = choices.pick(("m", "m", "m", "3", "16"))
    written = choices.weighted((12, "always"), (1.5, "sometimes"), (1.5, "early"), (1.5, "partly"))
    row = Variable(type, _allocate(scope.program, type, length, written != "always"), length)
    match written:
        case "sometimes":
            lines = braced(f"if ({condition(scope)})", filling(scope, row))
        case "early":
            test = choices.pick(("i < 20", "i < 70", "i != 33", "i + 1 < n"))
            lines = braced(f"if ({test})", filling(scope, row))
        case "partly":
            ends = (f"{length} - 1", f"{length} - (i > 40)", f"(u32){key(scope)} % {length}")
            lines = filling(scope, row, choices.pick(ends))
        case _:
            lines = filling(scope, row)
    scope.variables.append(row)
    return lines

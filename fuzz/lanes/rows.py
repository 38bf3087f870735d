"""Rows that an iteration writes, where data says where they are or how long. Some of them meet."""

from .arrays import MOST_M, Content
from .assignments import updated
from .expressions import condition, value
from .scalars import Value
from .scope import Counter, Scope, braced


def own_row(scope: Scope) -> list[str]:
    choices, program, type = scope.choices, scope.program, scope.program.any_type()
    content = choices.weighted((3, Content.OFFSETS), (3, Content.PERMUTATION), (1, Content.KEYS))
    table, k = program.subscripts(content), program.fresh("k")
    if content is Content.OFFSETS:
        count, bound = f"{table}[i + 1] - {table}[i]", "6"
        start, length = choices.pick(
            [(f"{table}[#]", "3 * n"), ("6 * #", "6 * n"), ("4 * #", "4 * n + 2")]
        )
    else:
        count, bound, start, length = "m", "m", f"{table}[#] * m", "n * m"
    array = program.new_array(type, length, is_written=True)
    row = f"({array} + {start.replace('#', 'i')})"
    if choices.chance(0.4):
        rows = program.fresh("rows")
        program.before += [
            f"{type} *{rows}[n + 1];",
            f"for (int j = 0; j < n; j++) {rows}[j] = {array} + {start.replace('#', 'j')};",
        ]
        row = f"{rows}[i]"
    inner = scope.nested(counter=Counter(k, bound, False), trips=MOST_M)
    place = Value(type, f"{row}[{k}]")
    body = [f"{place} = {value(inner, type)};"]
    if choices.chance(0.5):
        before = Value(type, f"{row}[{k} - ({k} > 0)]")
        body = [updated(inner, place, choices.pick([before, value(inner, type)]))]
    if choices.chance(0.2):
        body.append(f"if ({condition(inner)}) break;")
    return braced(f"for (int {k} = 0; {k} < {count}; {k}++)", body)

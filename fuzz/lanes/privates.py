"""Arrays and structs that are declared in the body. Each is written before it is read."""

from .accesses import element, key
from .arrays import Record, Shape
from .assignments import target, updated
from .expressions import condition, value
from .scalars import Value
from .scope import Counter, Scope, Variable, braced


def filling(scope: Scope, row: Variable, end: str | None = None) -> list[str]:
    """Writes a row, or its elements before `end`. Unless it is in scope, nothing reads it."""
    choices, length = scope.choices, row.length
    assert length
    if not end and choices.chance(0.15):
        return [f"memset({row.name}, 0, {length} * sizeof({row.type}));"]
    k = scope.program.fresh("k")
    new = value(scope.nested(counter=Counter(k, length, True)), row.type)
    head = f"for ({scope.program.index} {k} = 0; {k} < {end or length}; {k}++)"
    lines = [f"{head} {row.name}[{k}] = {new};"]
    if not end and choices.chance(0.3):
        step = updated(
            scope, Value(row.type, f"{row.name}[{k}]"), Value(row.type, f"{row.name}[{k} - 1]")
        )
        lines.append(f"for (int {k} = 1; {k} < {length}; {k}++) {step}")
    return lines


def private_array(scope: Scope) -> list[str]:
    choices, type = scope.choices, scope.program.any_type()
    length = choices.pick(["3", "2", "8", "16", *(["m", "m"] if scope.in_kernel else [])])
    row = Variable(type, scope.program.fresh("t"), length)
    head = f"{type} {row.name}[{length}]"
    if length == "m" or choices.chance(0.5):
        lines = [f"{head};", *filling(scope, row)]
    else:
        count = choices.between(1, min(int(length), 3))
        lines = [f"{head} = {{{', '.join(value(scope, type, 1).text for _ in range(count))}}};"]
    if choices.chance(0.4):
        place = Value(type, f"{row.name}[(u32){key(scope)} % {length}]")
        lines.append(updated(scope, place, value(scope, type, 1)))
    scope.variables.append(row)
    return lines


def private_list(scope: Scope) -> list[str]:
    """Collects some values and goes over them. The rest of the array is never written."""
    program, type = scope.program, scope.program.any_type()
    name, count, k = program.fresh("t"), program.fresh("c"), program.fresh("k")
    inner = scope.nested(counter=Counter(k, "7", True))
    push = f"if ({condition(inner, 0)}) {name}[{count}++] = {value(inner, type, 1)};"
    return [
        f"{type} {name}[7];",
        f"int {count} = 0;",
        *braced(f"for (int {k} = 0; {k} < 7; {k}++)", [push]),
        *braced(
            f"while ({count}-- > 0)",
            [updated(scope, target(scope), Value(type, f"{name}[{count}]"))],
        ),
    ]


def record_value(scope: Scope) -> str:
    choices, program = scope.choices, scope.program
    if scope.records and choices.chance(0.5):
        return choices.pick(scope.records)
    if scope.in_kernel and choices.chance(0.4):
        return element(scope, program.array(program.record, Shape.LINE))
    fields = program.record.fields[: choices.between(1, 3)]
    return f"({program.record}){{{', '.join(value(scope, each, 1).text for each in fields)}}}"


def declare_record(scope: Scope, initial: str) -> str:
    record, name = scope.program.record, scope.program.fresh("s")
    scope.records.append(name)
    scope.variables += [Variable(each, f"{name}.f{k}") for k, each in enumerate(record.fields)]
    if record.row:
        scope.variables.append(Variable(record.row, f"{name}.t", str(Record.ROW_LENGTH)))
    return f"{record} {name} = {initial};"


def private_record(scope: Scope) -> list[str]:
    return [declare_record(scope, record_value(scope))]


def record_copy(scope: Scope) -> list[str]:
    choices, program = scope.choices, scope.program
    place = choices.pick(scope.records)
    if scope.in_kernel and choices.chance(0.5):
        return [f"{program.array(program.record, Shape.LINE, is_written=True)}[i] = {place};"]
    return [f"if ({condition(scope)}) {place} = {record_value(scope)};"]

"""Variables and array elements, as operands and as targets.

A written array is accessed only at elements that belong to the current iteration.
"""

from collections.abc import Callable

from .arrays import Array, Content, Record, Shape
from .scalars import U32, Guarded, Scalar, Value, converted
from .scope import Scope, Variable

_STORED = (
    (14, Shape.LINE),
    (1.5, Shape.REVERSED),
    (1, Shape.PAIRS),
    (1, Shape.STRIDED),
    (0.7, Shape.STRIDED_BY_M),
    (1.5, Shape.ROWS),
    (1.5, Shape.COLUMNS),
    (0.4, Shape.PERMUTED),
)
_LOADED = (*_STORED, (2, Shape.HALO), (2, Shape.TABLE), (1, Shape.ROW))
# With this many arrays, most accesses go to those that exist.
_ENOUGH_ARRAYS = 5


def key(scope: Scope, uniform: bool = False) -> Value:
    """Any integer. It needs no subscript, which ends the recursion."""
    choices, program = scope.choices, scope.program
    scalars = [each for each in scope.variables if not each.length and each.is_uniform == uniform]
    integers = [each for each in scalars if not each.type.is_float]
    if scope.in_kernel and not uniform and not (integers and choices.chance(0.6)):
        type = program.integer_type()
        return Value(type, f"{program.array(type, Shape.LINE)}[i]")
    if not scalars:
        return Value(U32, "3u")
    value = read(scope, choices.pick(integers or scalars))
    return converted(value, U32) if value.type.is_float else value


def below(scope: Scope, bound: str, uniform: bool = False) -> str:
    """A subscript for that length, which is positive."""
    choices = scope.choices
    counters = [
        each.name
        for each in scope.counters
        if each.is_uniform or not uniform
        if each.bound == bound
        or (each.bound.isdigit() and bound.isdigit() and int(each.bound) < int(bound))
    ]
    if counters and not choices.chance(0.15):
        counter = choices.pick(counters[::-1])
        return f"({bound} - 1 - {counter})" if choices.chance(0.15) else counter
    if not choices.chance(0.6):
        if bound.isdigit():
            return str(choices.between(0, int(bound) - 1))
        return choices.pick(("0", f"({bound} - 1)", f"({bound} / 2)"))
    return f"(u32){key(scope, uniform or choices.chance(0.2))} % {bound}"


def _place(scope: Scope, variable: Variable) -> Value:
    subscript = f"[{below(scope, variable.length)}]" if variable.length else ""
    return Value(variable.type, variable.name + subscript)


def read(scope: Scope, variable: Variable) -> Value:
    variable.is_unread = False
    return _place(scope, variable)


def written(scope: Scope, variable: Variable) -> Value:
    place = _place(scope, variable)
    variable.is_unread = variable.is_changed = True
    return place


def _any_of_n(scope: Scope) -> str:
    choices = scope.choices
    if any(each.bound == "n" for each in scope.counters) and choices.chance(0.7):
        return below(scope, "n")
    options: list[tuple[float, Callable[[], str]]] = [
        (20, lambda: "i"),
        (1.5, lambda: f"{scope.program.subscripts(Content.KEYS)}[i]"),
        (1, lambda: below(scope, "n")),
        (0.7, lambda: f"{key(scope)} & 1 && i > 0 ? i - 1 : i"),
        (0.7, lambda: f"i + ({key(scope)} > 2 && i + 1 < n)"),
        (0.5, lambda: "i + 1 < n ? i + 1 : 0"),
        (0.5, lambda: choices.pick(("i / 2", "i & ~3", "(i + q) % n"))),
    ]
    return choices.weighted(*options)()


def element(scope: Scope, array: Array) -> str:
    choices = scope.choices
    subscripts: dict[Shape | None, Callable[[], str]] = {
        Shape.LINE: lambda: "i" if array.is_written else _any_of_n(scope),
        Shape.REVERSED: lambda: "n - 1 - i",
        Shape.PERMUTED: lambda: f"{scope.program.subscripts(Content.PERMUTATION)}[i]",
        Shape.HALO: lambda: f"i + {below(scope, '3')}",
        Shape.PAIRS: lambda: f"2 * i + {below(scope, '2')}",
        Shape.STRIDED: lambda: "3 * i",
        Shape.STRIDED_BY_M: lambda: "i * m",
        Shape.ROWS: lambda: f"i * m + {below(scope, 'm')}",
        Shape.COLUMNS: lambda: f"{below(scope, 'm')} * n + i",
        Shape.SEGMENTS: lambda: below(scope, "(3 * n)"),
        Shape.TABLE: lambda: below(scope, "16", choices.chance(0.2)),
        Shape.ROW: lambda: below(scope, "m"),
    }
    return f"{array}[{subscripts[array.shape]()}]"


def _member(scope: Scope, array: Array) -> Value:
    text = element(scope, array)
    if not isinstance(array.element, Record):
        return Value(array.element, text)
    number = scope.choices.between(0, len(array.element.fields) - 1)
    return Value(array.element.fields[number], f"{text}.f{number}")


def _access(scope: Scope, type: Scalar, stores: bool) -> Value:
    """Its type may be another than the one asked for."""
    choices, program = scope.choices, scope.program
    shapes = _STORED if stores else _LOADED
    bounds = {each.bound for each in scope.counters}
    if "(3 * n)" in bounds and not stores and choices.chance(0.6):
        return _member(scope, program.array(type, Shape.SEGMENTS))
    if "m" in bounds and choices.chance(0.6):
        shape = choices.pick([Shape.ROWS, Shape.COLUMNS, *([] if stores else [Shape.ROW])])
        return _member(scope, program.array(type, shape, stores))
    known = [
        each
        for each in program.arrays
        if any(each.shape is shape for _, shape in shapes)
        if each.is_written or not stores
    ]
    if known and not choices.chance(0.7 if len(program.arrays) < _ENOUGH_ARRAYS else 0.15):
        return _member(scope, choices.pick([it for it in known if it.element == type] or known))
    if choices.chance(0.1):
        return _member(scope, program.array(program.record, Shape.LINE, stores))
    return _member(scope, program.array(type, choices.weighted(*shapes), stores))


def loaded(scope: Scope, type: Scalar) -> Value:
    return _access(scope, type, stores=False)


def stored(scope: Scope, type: Scalar) -> Value:
    return _access(scope, type, stores=True)


def guarded_load(scope: Scope, type: Scalar) -> Guarded:
    """An element that is in bounds only where the test holds."""
    choices, program = scope.choices, scope.program
    shape, test, subscript = choices.weighted(
        (3, (Shape.LINE, "i + 1 < n", "i + 1")),
        (2, (Shape.LINE, "i > 0", "i - 1")),
        (1, (Shape.LINE, "i + m < n", "i + m")),
        (1, (Shape.LINE, "i >= q", "i - q")),
        (1, (Shape.LINE, "n > 20", "20")),
        (1, (Shape.LINE, "i > 20", "20")),
        (3, (Shape.LINE, "{bad} >= 0 && {bad} < n", "{bad}")),
        (1, (Shape.LINE, "(u64){key} < n", "{key}")),
        (2, (Shape.TABLE, "{key} >= 0 && {key} < 16", "{key}")),
        (1, (Shape.TABLE, "i < 16", "i")),
        (1, (Shape.ROW, "q < m", "q")),
        (1, (Shape.HALF, "i < n / 2", "i")),
        (1, (Shape.OPTIONAL, "{array} != 0", "i")),
        (1, (Shape.OPTIONAL, "q > 0", "0")),
    )
    words: dict[str, Array | Value | str] = {"array": program.array(type, shape)}
    if "{bad}" in test:
        words["bad"] = f"{program.subscripts(Content.BAD_KEYS)}[i]"
    if "{key}" in test:
        words["key"] = key(scope, choices.chance(0.2))
    return Guarded(test.format(**words), Value(type, f"{{array}}[{subscript}]".format(**words)))


def guarded_store(scope: Scope, type: Scalar) -> Guarded:
    length, test, subscript = scope.choices.pick(
        [
            ("n", "i + 1 < n", "i + 1"),
            ("n", "i > 0", "i - 1"),
            ("n / 2", "i < n / 2", "i"),
            ("n / 2", "i & 1", "i / 2"),
            ("q ? n : 0", "q != 0", "i"),
        ]
    )
    array = scope.program.new_array(type, length, is_written=True)
    return Guarded(test, Value(type, f"{array}[{subscript}]"))

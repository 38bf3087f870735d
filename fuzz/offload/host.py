"""The host's own work, which transfers move across."""

from collections.abc import Callable

from .devices import SLOT, SPACING, require
from .frame import PARAMETERS
from .function import Function, Maker, Place, Statement
from .machine import POINTER, Machine, Section

# How often work returns to a mapped section. Work that surely conflicts leaves nothing to split.
REUSE = 0.35


def _touches(*sections: Section, are_apart: bool = False) -> Callable[[Machine], None]:
    def run(machine: Machine) -> None:
        spans = [machine.span(section) for section in sections]
        require(not (are_apart and spans[0].meets(spans[1])))

    return run


def _section(function: Function, place: Place) -> Section:
    return function.section(place, REUSE)


def _header(function: Function, length: str) -> str:
    return function.choices.weighted(
        (6, f"for (long i = 0; i < {length}; i++)"),
        (1, f"for (long i = {length} - 1; i >= 0; i--)"),
        (1, f"for (int i = 0; i < {length}; i += 2)"),
    )


def _change(function: Function, element: str) -> str:
    step = f"{element} = {element} * 3 + {function.choices.between(1, 9)};"
    return function.choices.weighted((5, step), (1, f"if ({element} & 4) {step}"))


def sweep(function: Function, place: Place) -> Statement:
    section = _section(function, place)
    line = f"{_header(function, section.length)} {_change(function, section.at('i'))}"
    return Statement([line], _touches(section))


def combine(function: Function, place: Place) -> Statement:
    target = _section(function, place)
    source = _section(function, place)._replace(length=target.length)
    line = f"{_header(function, target.length)} {target.at('i')} += {source.at('i')} * 5;"
    return Statement([line], _touches(target, source))


def total(function: Function, place: Place) -> Statement:
    section = _section(function, place)
    line = f"{_header(function, section.length)} sum = sum * 3 + {section.at('i')};"
    return Statement([line], _touches(section))


def gather(function: Function, place: Place) -> Statement:
    """The subscripts come from data, so no range bounds them."""
    section = _section(function, place)
    element = section.at(f"(sum + i) % ({section.length})")
    line = f"for (long i = 0; i < {section.length}; i++) sum += {element}++;"
    return Statement([line], _touches(section))


def listed(function: Function, place: Place) -> Statement:
    """The subscripts come from a short list, which can be scanned for their bounds."""
    section = function.section(place, 0.9)
    element = section.at("list[i]")
    step = function.choices.weighted((4, f"sum = sum * 3 + {element};"), (1, f"{element} += 3;"))

    def run(machine: Machine) -> None:
        begin, array = machine.span(section).begin, machine.pointers[section.base].array
        require(begin + max(machine.indices) < array.end)

    return Statement([f"for (long i = 0; i < trips; i++) {step}"], run)


def scalar(function: Function, place: Place) -> Statement:
    """Reads or writes at a section's edge, from inside or outside."""
    section = function.section(place, 0.9)
    index = function.choices.pick(["0", f"{section.length} - 1", section.length, "-1"])
    element = section.at(index)
    line = function.choices.pick([f"sum = sum * 3 + {element};", f"{element} = sum + 7;"])

    def run(machine: Machine) -> None:
        span = machine.span(section)
        edges = {"0": span.begin, "-1": span.begin - 1, section.length: span.end}
        array = machine.pointers[section.base].array
        require(array.begin <= edges.get(index, span.end - 1) < array.end)

    return Statement([line], run)


def library_call(function: Function, place: Place) -> Statement:
    target = _section(function, place)
    size = f"({target.length}) * sizeof({function.frame.element})"
    name = function.choices.pick(["memset", "memcpy", "memmove"])
    if name == "memset":
        return Statement([f"memset({target.first()}, sum + 1, {size});"], _touches(target))
    source = _section(function, place)._replace(length=target.length)
    line = f"{name}({target.first()}, {source.first()}, {size});"
    return Statement([line], _touches(target, source, are_apart=name == "memcpy"))


def helper_call(function: Function, place: Place) -> Statement:
    section = _section(function, place)
    lines = [
        f"{_header(function, 'count')} {_change(function, 'p[i]')}",
        f"{_header(function, 'count')} sum = sum * 3 + p[i];",
        "if (count) sum += p[count / 2];",
        "if (count) p[count - 1] = sum;",
        'if (count) printf("first %lu\\n", (unsigned long)p[0]);',
    ]
    line = function.choices.pick(lines)
    return function.outlined(Statement([], _touches(section)), section, [line])


def parallel_for(function: Function, place: Place) -> Statement:
    section = _section(function, place)
    schedule = function.choices.pick(["static", "static, 3", "dynamic, 4096"])
    pragma = f"#pragma omp parallel for num_threads(2) schedule({schedule})"
    body = _change(function, section.at("i"))
    if function.choices.chance(0.3):
        pragma, body = f"{pragma} reduction(+: sum)", f"sum += {section.at('i')};"
    loop = f"for (long i = 0; i < {section.length}; i++) {body}"
    return Statement([pragma, loop], _touches(section))


def print_sum(function: Function, place: Place) -> Statement:
    return Statement(['printf("sum %lu\\n", sum);'], _touches())


def swap(function: Function, place: Place) -> Statement:
    left, right = function.choices.shuffled(PARAMETERS)[:2]

    def run(machine: Machine) -> None:
        pointers = machine.pointers
        pointers[left], pointers[right] = pointers[right], pointers[left]

    pointer = f"{function.frame.element} *"
    if function.frame.is_restrict or not function.choices.chance(0.4):
        return Statement([f"{{ {pointer}old = {left}; {left} = {right}; {right} = old; }}"], run)
    parameters = {"p": f"{pointer}*", "q": f"{pointer}*", "sum": "unsigned long "}
    body = [f"{pointer}old = *p;", "*p = *q, *q = old;"]
    name, definitions = function.helper(parameters, body)
    return Statement([f"{name}(&{left}, &{right}, 0);"], run, definitions)


def move_pointer(function: Function, place: Place) -> Statement | None:
    if not function.frame.has_record():
        return None
    base = function.choices.pick(PARAMETERS)

    def run(machine: Machine) -> None:
        require(not SLOT <= machine.pointers[base].address < SPACING)
        machine.pointers[POINTER] = machine.pointers[base]
        machine.has_moved_pointer = True

    return Statement([f"sum += {POINTER} == {base};", f"{POINTER} = {base};"], run)


MAKERS: list[tuple[float, Maker]] = [
    (14, sweep),
    (6, combine),
    (6, total),
    (1, gather),
    (3, listed),
    (9, scalar),
    (5, library_call),
    (7, helper_call),
    (2, parallel_for),
    (1.5, print_sum),
    (1.5, swap),
    (4, move_pointer),
]

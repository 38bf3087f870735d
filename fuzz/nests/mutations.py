"""Small changes to a nest. Most turn a pattern that Ferrite knows into a near miss."""

from collections.abc import Callable

from .terms import Terms
from .tree import (
    ACCESS,
    ARRAYS_OF_RANK,
    KEYS,
    Assign,
    Block,
    Let,
    Line,
    Loop,
    Node,
    Site,
    element,
    mentions,
    shifted,
    sites,
    subscripts_of,
)

# Stores through a pointer that, in some calls, points at the size `n`.
OVERWRITTEN_SIZE = 3
_OVERWRITE = f"*mark = {OVERWRITTEN_SIZE};"
# The same for an array's base pointer. The twin has the array's shape.
_REDIRECT = "*handle = twin;"


def _edit_access(
    terms: Terms, node: Assign, edit: Callable[[str, list[str]], tuple[str, list[str]]]
) -> None:
    text = f"{node.target}@{node.value}"
    if accesses := list(ACCESS.finditer(text)):
        access = terms.choices.pick(accesses)
        changed = element(*edit(access[1], subscripts_of(access)))
        # Changing all copies keeps an update an update.
        if terms.choices.chance(0.5):
            text = text.replace(access[0], changed)
        else:
            text = text[: access.start()] + changed + text[access.end() :]
        node.target, node.value = text.split("@")


def _change_access(terms: Terms, site: Site, node: Assign) -> None:
    choices = terms.choices

    def edit(array: str, subscripts: list[str]) -> tuple[str, list[str]]:
        position = choices.between(0, len(subscripts) - 1)
        counter = choices.pick(site.counters)
        match choices.weighted((4, "shift"), (3, "array"), (1, "turn"), (1, "counter"), (3, "odd")):
            case "shift":
                subscripts[position] = shifted(subscripts[position], terms.offset())
            case "array":
                array = choices.pick(ARRAYS_OF_RANK[len(subscripts)])
            case "turn":
                subscripts.reverse()
            case "counter":
                subscripts[position] = counter
            case "odd":
                if subscripts[position] in site.counters:
                    counter = subscripts[position]
                subscripts[position] = terms.odd_subscript(counter, site.counters)
        return array, subscripts

    _edit_access(terms, node, edit)


def _gather(terms: Terms, site: Site, node: Assign) -> None:
    key = Let("picked", f"BELOW({terms.size()}, {KEYS}[{terms.choices.pick(site.counters)}])")
    if not mentions(node.target + " " + node.value, "picked"):
        _edit_access(terms, node, lambda array, subscripts: (array, [*subscripts[:-1], "picked"]))
        site.siblings[site.position] = Block("", [key, node])


def _guard(terms: Terms, site: Site, node: Assign) -> None:
    choices, counters = terms.choices, site.counters
    block = Block("", [node])
    match choices.weighted((8, "affine"), (5, "data"), (2, "divisor"), (1, "switch"), (1, "while")):
        case "affine":
            block.head = f"if ({terms.affine_condition(counters)})"
        case "data":
            block.head = f"if ({terms.data_condition(counters)})"
        case "divisor":
            difference = f"(U)(T)({choices.pick(counters)} - {choices.pick([*counters, '3'])})"
            divisor = choices.pick([terms.access(counters), difference])
            block.head = f"if ({divisor} != 0)"
            if not terms.arithmetic.is_integer:
                node.value = f"({node.value}) / {divisor}"
        case "switch":
            counter = choices.pick(counters)
            selector = choices.pick([counter, f"{counter} % 3", f"{KEYS}[{counter}] & 3"])
            block.head = f"switch ({selector})"
            stop = Line(choices.pick(["break; default:;", "case 2:;"]))
            block.body = [Line("case 1:;"), terms.assignment(counters), stop, node]
        case "while":
            block.head = f"for (int fuel = 3; fuel > 0 && {terms.data_condition(counters)}; fuel--)"
    if block.head.startswith("if") and choices.chance(0.25):
        block.otherwise = [Assign(node.target, "=", terms.value(counters))]
    site.siblings[site.position] = block


def _change_range(terms: Terms, site: Site, node: Loop) -> None:
    choices = terms.choices
    outer = choices.pick(site.counters or ["off"])
    match choices.weighted((3, "low"), (4, "high"), (2, "down"), (2, "step")):
        case "low":
            node.low = choices.weighted(
                (3, shifted(node.low, terms.offset())),
                (3, shifted(outer, choices.between(0, 1))),
                (1, f"MAX({node.low}, {outer} - 3)"),
                (1, "off"),
                (0.5, f"{outer} % 2"),
            )
        case "high":
            node.high = choices.weighted(
                (3, shifted(node.high, terms.offset())),
                (3, shifted(outer, choices.between(0, 1)) if site.counters else "m"),
                (1, f"MIN({node.high}, {choices.pick([f'{outer} + 5', 'p'])})"),
                (1, f"({node.high}) / {choices.between(2, 3)}"),
                (0.7, f"{node.high} - {outer}"),
                (1, terms.size()),
                (1, choices.pick(["4", "1", "8", "17"])),
            )
        case "down":
            node.down = not node.down
        case "step":
            node.step = choices.pick([2, 3, 4])


def _interchange(_: Terms, site: Site, node: Loop) -> None:
    inner = node.body[0]
    if len(node.body) != 1 or not isinstance(inner, Loop):
        return
    if not mentions(f"{inner.low} {inner.high}", node.counter):
        site.siblings[site.position] = inner
        node.body, inner.body = inner.body, [node]


def _insert(terms: Terms, site: Site, node: Loop) -> None:
    choices, counters = terms.choices, [*site.counters, node.counter]
    counter = choices.pick(counters)
    extra: Node
    match choices.weighted(
        (12, "assignment"),
        (2, "leave"),
        (2, "assert"),
        (1, "live"),
        (1, "size"),
        (1, "base"),
        (1, "byte"),
    ):
        case "leave":
            test = terms.data_condition if choices.chance(0.4) else terms.affine_condition
            jump = choices.weighted((4, "continue"), (3, "break"), (1, "goto done"))
            extra = Line(f"if ({test(counters)}) {jump};")
        case "assert":
            extra = Line(f"if ({choices.pick([counter, f'{counter} + n'])} >= limit) abort();")
        case "live":
            extra = Line(f"last = {counter};")
        case "size":
            extra = Line(_OVERWRITE)
        case "base":
            extra = Line(_REDIRECT)
        case "byte" if terms.arithmetic.is_integer:
            extra = Assign(f"*(unsigned char *)&{terms.access(counters)}", "^=", "5")
        case _:
            extra = terms.assignment(counters)
    node.body.insert(choices.between(0, len(node.body)), extra)


def _postpone(_: Terms, site: Site, node: Assign) -> None:
    site.siblings.remove(node)
    site.siblings.append(node)


def mutate(terms: Terms, nest: list[Node]) -> None:
    choices = terms.choices
    free = [site for site in sites(nest) if not any(outer.rigid for outer in site.around)]
    assigns = [(site, site.node) for site in free if isinstance(site.node, Assign)]
    if assigns and choices.chance(0.5):
        change = choices.weighted((10, _change_access), (5, _guard), (1, _postpone), (0.7, _gather))
        change(terms, *choices.pick(assigns))
    else:
        loops = [(s, s.node) for s in free if isinstance(s.node, Loop) and not s.node.rigid]
        reshape = choices.weighted((6, _change_range), (5, _insert), (1, _interchange))
        reshape(terms, *choices.pick(loops))

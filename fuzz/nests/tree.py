"""A nest, before its types, its layout in memory and its sizes are chosen.

Expressions are C text in which names have fixed roles, and `a[i][j]` stands for an element in any
layout. Any subscript is allowed, because the arrays are sized afterwards to hold what is touched.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

ARRAYS_OF_RANK = {1: "xyz", 2: "abcd", 3: "efg", 4: "h"}
# An array of integers that is never written, for subscripts and trip counts.
KEYS = "keys"
SCALARS = ("s", "u")
SIZES = ("n", "m", "p")

ACCESS = re.compile(r"\b([a-hxyz]|keys)((?:\[[^][]+\])+)")


@dataclass(eq=False)
class Assign:
    target: str
    operator: str
    value: str


@dataclass(eq=False)
class Let:
    """Names an index expression for the rest of its body."""

    name: str
    value: str


@dataclass(eq=False)
class Line:
    """Any other statement."""

    text: str


@dataclass(eq=False)
class Swap:
    """Each array takes the place of the one before it."""

    arrays: str


@dataclass(eq=False)
class Block:
    """An `if`, a `while` or a `switch`."""

    head: str
    body: list["Node"]
    otherwise: list["Node"] = field(default_factory=list)
    # The head ensures 0 <= name < size, for these names and sizes.
    inside: dict[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Loop:
    """Counts through low <= counter < high."""

    counter: str
    low: str
    high: str
    body: list["Node"]
    step: int = 1
    down: bool = False
    # It must stay as it is, because it initializes or indexes memory that is not an array.
    rigid: bool = False


Node = Assign | Let | Line | Swap | Block | Loop


def assign(text: str) -> Assign:
    target, operator, value = re.split(r" ([-+*^|&]?=) ", text, maxsplit=1)
    return Assign(target, operator, value)


def statements(*items: Node | str) -> list[Node]:
    return [assign(item) if isinstance(item, str) else item for item in items]


def loop(counter: str, low: str, high: str, *body: Node | str, down: bool = False) -> Loop:
    return Loop(counter, low, high, statements(*body), down=down)


def loops(ranges: list[tuple[str, str, str]], *body: Node | str) -> list[Node]:
    """A perfect nest, outermost loop first."""
    nest = statements(*body)
    for counter, low, high in reversed(ranges):
        nest = [Loop(counter, low, high, nest)]
    return nest


def element(array: str, subscripts: list[str]) -> str:
    return array + "".join(f"[{subscript}]" for subscript in subscripts)


def subscripts_of(access: re.Match[str]) -> list[str]:
    return access[2][1:-1].split("][")


def shifted(index: str, offset: int) -> str:
    return f"{index} {'-' if offset < 0 else '+'} {abs(offset)}" if offset else index


def mentions(text: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", text) is not None


def text_of(node: Node) -> str:
    """The node's own expressions, without those of its children."""
    match node:
        case Assign():
            return f"{node.target} {node.value}"
        case Let():
            return node.value
        case Line():
            return node.text
        case Block():
            return node.head
        case Loop():
            return f"{node.low} {node.high}"
        case Swap():
            return ""


@dataclass(frozen=True)
class Site:
    node: Node
    siblings: list[Node]
    around: tuple[Loop, ...]

    @property
    def counters(self) -> list[str]:
        return [outer.counter for outer in self.around]

    @property
    def position(self) -> int:
        return self.siblings.index(self.node)


def sites(body: list[Node], around: tuple[Loop, ...] = ()) -> Iterator[Site]:
    for node in body:
        yield Site(node, body, around)
        if isinstance(node, Loop):
            yield from sites(node.body, (*around, node))
        elif isinstance(node, Block):
            yield from sites(node.body, around)
            yield from sites(node.otherwise, around)


def overwrites_itself(nest: list[Node]) -> bool:
    """Whether an assignment replaces, unread, what it or an earlier one has put in an element."""
    assigned: set[str] = set()
    for site in sites(nest):
        if isinstance(node := site.node, Assign) and "[" in node.target:
            is_repeated = any(not mentions(node.target, each) for each in site.counters[-1:])
            is_blind = node.operator == "=" and node.target not in node.value
            if is_blind and (is_repeated or node.target in assigned):
                return True
            assigned.add(node.target)
    return False


class Names:
    """What a finished nest refers to."""

    def __init__(self, nest: list[Node]) -> None:
        nodes = [site.node for site in sites(nest)]
        text = " ".join(map(text_of, nodes))
        self.words = set(re.findall(r"\w+", text))
        self.ranks = {access[1]: access[2].count("[") for access in ACCESS.finditer(text)}
        self.swapped = next((node.arrays for node in nodes if isinstance(node, Swap)), "")
        for array in self.swapped:
            self.ranks[array] = next(r for r, names in ARRAYS_OF_RANK.items() if array in names)
        targets = {node.target.split("[")[0] for node in nodes if isinstance(node, Assign)}
        self.written = [array for array in self.ranks if array in targets or array in self.swapped]

    def leader(self, array: str) -> str:
        """Arrays that are swapped have the shape of the first of them."""
        return self.swapped[0] if array in self.swapped else array

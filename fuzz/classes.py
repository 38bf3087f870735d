"""C++ nests over matrix classes and vectors of vectors, whose checks may fail halfway.

Each nest takes the containers c, a and b, and the integers n, m and p.
"""

from dataclasses import dataclass
from typing import NamedTuple

from choices import Choices
from kind import Kind, Settings


class Container(NamedTuple):
    type: str
    # Formats of a name and subscripts.
    element: str
    rows: str
    is_checked: bool


CONTAINERS = [
    Container("Matrix<UNCHECKED>", "{}({}, {})", "{}.rows", False),
    Container("Matrix<ASSERTS>", "{}({}, {})", "{}.rows", True),
    Container("Matrix<THROWS>", "{}({}, {})", "{}.rows", True),
    Container("Matrix<FLAT>", "{}({}, {})", "{}.rows", True),
    Container("Table", "{}[{}][{}]", "{}.size()", False),
    Container("Table", "{}.at({}).at({})", "{}.size()", True),
]


@dataclass(frozen=True)
class Nest:
    lines: list[str]
    # The extents of c, a and b, such as "nm".
    shapes: tuple[str, str, str]
    # Whether it stays in bounds if a row of c is short.
    follows_rows: bool = False


def _indent(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class Nests:
    def __init__(self, choices: Choices, container: Container) -> None:
        self._choices = choices
        self._container = container
        self._counter = choices.pick(["int", "size_t", "long", "unsigned"])

    def nest(self) -> Nest:
        forms = [(5, self._product), (3, self._stencil), (2, self._transpose)]
        forms += [(3, self._ranges)] if self._container.type == "Table" else []
        return self._choices.weighted(*forms)()

    def _at(self, name: str, row: str, column: str) -> str:
        return self._container.element.format(name, row, column)

    def _loop(self, counter: str, bound: str, body: list[str], margin: int = 0) -> list[str]:
        test = f"{counter} + {margin} < {bound}" if margin else f"{counter} < {bound}"
        head = f"for ({self._counter} {counter} = {margin}; {test}; {counter}++) {{"
        if self._choices.chance(0.08):
            head = f"for (long {counter} = (long){bound} - {margin + 1}; {counter} >= {margin};"
            head += f" {counter}--) {{"
        return [head, *_indent(body), "}"]

    def _rows(self, name: str, extent: str) -> str:
        return self._choices.pick([extent, self._container.rows.format(name)])

    def _term(self, left: str, right: str) -> str:
        forms = "{0} * {1}", "times({0}, {1})", "({0} - {1}) * ({0} - {1})", "{0} + {1}"
        return self._choices.pick(forms).format(left, right)

    def _product(self) -> Nest:
        choices = self._choices
        is_transposed = choices.chance(0.3)
        right = self._at("b", "j", "k") if is_transposed else self._at("b", "k", "j")
        target, term = self._at("c", "i", "j"), self._term(self._at("a", "i", "k"), right)
        bounds = {"i": self._rows("c", "n"), "j": "m", "k": "p"}
        order = choices.shuffled("ijk")
        follows_rows = False
        if order.index("i") < order.index("j") and choices.chance(0.5):
            follows_rows = self._container.type == "Table"
            bounds["j"] = self._row_length() if follows_rows else "c.cols"
        lines = [f"{target} += {term};"]
        if order[-1] == "k" and choices.chance(0.6):
            inner = self._loop(order.pop(), "p", [f"sum += {term};"])
            lines = ["Element sum = 0;", *inner, f"{target} {choices.pick(['=', '+='])} sum;"]
        if choices.chance(0.25):
            counters = ", ".join(order)
            parameters = ", ".join(f"auto {counter}" for counter in order)
            helper = [f"auto step = [&]({parameters}) {{", *_indent(lines), "};"]
            lines = [f"step({counters});"]
        else:
            helper = []
        for counter in reversed(order):
            lines = self._loop(counter, bounds[counter], lines)
        return Nest(helper + lines, ("nm", "np", "mp" if is_transposed else "pm"), follows_rows)

    def _row_length(self) -> str:
        return "c.at(i).size()" if self._container.is_checked else "c[i].size()"

    def _stencil(self) -> Nest:
        choices = self._choices
        source = choices.weighted((4, "a"), (1, "c"))
        points = [("i - 1", "j"), ("i", "j + 1"), ("i + 1", "j"), ("i", "j - 1"), ("i", "j")]
        points = choices.shuffled(points)[: choices.between(2, 4)]
        terms = " + ".join(self._at(source, *point) for point in points)
        terms += f" - {self._at('b', 'i', 'j')}" if choices.chance(0.3) else ""
        statement = f"{self._at('c', 'i', 'j')} = ({terms}) / ELEMENT(4);"
        sweep = self._loop("i", self._rows("c", "n"), self._loop("j", "m", [statement], 1), 1)
        swaps = choices.pick([["std::swap(a, c);"], ["std::swap(b, a);", "std::swap(a, c);"], []])
        return Nest(self._loop("t", "p % 12", sweep + swaps), ("nm", "nm", "nm"))

    def _transpose(self) -> Nest:
        term = self._term(self._at("a", "j", "i"), self._at("b", "i", "j"))
        lines = [f"{self._at('c', 'i', 'j')} += {term};"]
        for counter, bound in self._choices.shuffled([("i", self._rows("c", "n")), ("j", "m")]):
            lines = self._loop(counter, bound, lines)
        return Nest(lines, ("nm", "mn", "nm"))

    def _ranges(self) -> Nest:
        update = f"x += {self._term('y', self._at('b', 'i', 'k'))}, k++;"
        body = ["size_t k = 0;", f"for (Element y : a[i]) {update}"]
        row = ["for (Element &x : c[i]) {", *_indent(body), "}"]
        return Nest(self._loop("i", "n", row), ("nm", "np", "np"), follows_rows=True)


def _run(choices: Choices, name: str, container: Container, nest: Nest, is_first: bool) -> str:
    """The first call is long and sound, so that the new version runs."""
    sizes = [7, 37, 64, 71] if is_first else [5, 0, 1, 2, 8, 17, 33]
    is_shared = not is_first and choices.chance(0.15)
    extents = {extent: choices.pick(sizes) for extent in "nmp"}
    if is_shared:
        extents = dict.fromkeys(extents, extents["n"])
    flaws = ["NONE"] * 3
    if not is_first and choices.chance(0.7):
        # A range-for has no checks, but then only c is flawed.
        if nest.follows_rows and not is_shared:
            flaws[0] = "SHORTER_ROW"
        elif container.is_checked and not nest.follows_rows:
            flaws[choices.between(0, 2)] = choices.pick(["SHORTER_ROW", "FEWER_ROWS"])
    shapes = [
        f"{{{extents[shape[0]]}, {extents[shape[1]]}, {flaw}}}"
        for shape, flaw in zip(nest.shapes, flaws, strict=True)
    ]
    arguments = [f"{name}_nest", *map(str, extents.values()), *shapes, str(is_shared).lower()]
    return f"run({', '.join(arguments)});"


def _case(choices: Choices, name: str) -> str:
    container = choices.pick(CONTAINERS)
    nest = Nests(choices, container).nest()
    runs = [_run(choices, name, container, nest, i == 0) for i in range(choices.between(1, 5))]
    operands = ", ".join(f"{container.type} &{operand}" for operand in "cab")
    lines = [f"NOINLINE void {name}_nest({operands}, int n, int m, int p) {{"]
    lines += [*_indent(nest.lines), "}"]
    lines += [f'extern "C" UNOPTIMIZED void {name}() {{', *_indent(runs), "}"]
    return "".join(f"{line}\n" for line in lines)


def _settings(choices: Choices) -> Settings:
    element = choices.weighted((4, "double"), (2, "float"), (2, "unsigned"))
    flags = [f"-DELEMENT={element}"]
    flags += ["-DIS_COMPLEX"] if element != "unsigned" and choices.chance(0.25) else []
    return Settings(flags + (["-march=native"] if choices.chance(0.3) else []))


KIND = Kind(
    name="classes",
    suffix=".cpp",
    cases_per_file=50,
    remarks="ferrite-loops",
    ran="optimized version ran",
    prelude='#include "classes.h"\n',
    case=_case,
    settings=_settings,
)

"""How each array is declared and indexed, and where it lies in each call."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from math import prod

from choices import Choices

from .arithmetic import Arithmetic
from .calls import Call
from .intervals import Interval, point
from .tree import KEYS, SIZES, Names, element


class Style(Enum):
    FLAT = auto()
    VLA = auto()
    ROWS = auto()
    STATIC = auto()


@dataclass(frozen=True)
class Layout:
    element: str
    style: Style
    # The lengths of all dimensions but the first: names of parameters, or numbers if static.
    lengths: tuple[str, ...]

    def access(self, array: str, subscripts: list[str]) -> str:
        if self.style is not Style.FLAT:
            return element(array, subscripts)
        index = subscripts[0]
        for length, subscript in zip(self.lengths, subscripts[1:], strict=True):
            index = f"({index}) * {length} + ({subscript})"
        return f"{array}[{index}]"

    def pointer(self, name: str) -> str:
        if self.style is Style.VLA:
            return element(f"{self.element} (*{name})", list(self.lengths))
        return f"{self.element} {'**' if self.style is Style.ROWS else '*'}{name}"

    def extent(self, array: str, call: Call, constants: dict[str, int]) -> Interval:
        """The elements that the call needs, counted from element 0. `array` is a leader."""
        values = call.values | constants
        lengths = [int(name) if name.isdigit() else values[name] for name in self.lengths]
        if self.style is Style.ROWS:
            return Interval(0, (call.footprint.span(array, 0).high + 1) * max(lengths[0], 0) - 1)
        result = Interval(0, -1)
        for box in call.footprint.boxes[array]:
            index = box[0]
            for length, subscript in zip(lengths, box[1:], strict=True):
                index = index.times(point(length)).plus(subscript)
            result = result.hull(index)
        return result


@dataclass(frozen=True)
class _Chooser:
    choices: Choices
    names: Names
    calls: list[Call]
    constants: dict[str, int]

    def _holds(self, size: str, array: str, dimension: int) -> bool:
        return all(
            call.footprint.span(array, dimension).high
            < max((call.values | self.constants)[size], 0)
            for call in self.calls
        )

    def length(self, array: str, dimension: int, style: Style) -> str:
        """Finds a size that can serve as a row's length, or adds a parameter to the calls."""
        spans = [call.footprint.span(array, dimension) for call in self.calls]
        if style is Style.STATIC:
            return str(max(span.high for span in spans) + self.choices.pick([1, 2, 4]) or 1)
        sizes = [size for size in (*SIZES, "r") if size in self.names.words]
        if "mark" in self.names.words:
            sizes = [size for size in sizes if size != "n"]
        # Only in a flat array is it defined for a subscript to leave its row.
        if not (style is Style.FLAT and dimension == 1 and self.choices.chance(0.04)):
            sizes = [size for size in sizes if self._holds(size, array, dimension)]
        if sizes and self.choices.chance(0.65):
            return self.choices.pick(sizes)
        name = f"ld_{array}{dimension}"
        for call, span in zip(self.calls, spans, strict=True):
            call.values[name] = max(span.high - span.low + 1 + self.choices.pick([0, 0, 1, 3]), 1)
        return name

    def layout(self, array: str, element_type: str, style: Style) -> Layout:
        rank = self.names.ranks[array]
        spans = [[call.footprint.span(array, d) for call in self.calls] for d in range(rank)]
        # A static array must hold the longest call in every dimension at once.
        elements = prod(max(span.high for span in dimension) + 1 for dimension in spans)
        if (
            any(span.low < 0 for dimension in spans for span in dimension)
            or (style is Style.ROWS and rank != 2)
            or (style is Style.VLA and rank == 1)
            or (style is Style.STATIC and (array in self.names.swapped or elements > 50_000))
        ):
            style = Style.FLAT
        lengths = tuple(self.length(array, dimension, style) for dimension in range(1, rank))
        return Layout(element_type, style, lengths)


def _style(choices: Choices) -> Style:
    return choices.weighted((5, Style.FLAT), (4, Style.VLA), (1, Style.ROWS), (1.5, Style.STATIC))


def choose_layouts(
    choices: Choices,
    names: Names,
    arithmetic: Arithmetic,
    calls: list[Call],
    constants: dict[str, int],
) -> dict[str, Layout]:
    """Gives the calls values for any new parameters."""
    chooser = _Chooser(choices, names, calls, constants)
    usual_style = _style(choices)
    input_type = choices.pick(arithmetic.others) if choices.chance(0.15) else arithmetic.element
    layouts: dict[str, Layout] = {}
    for array in names.ranks:
        if names.leader(array) == array:
            element_type = arithmetic.element if array in names.written else input_type
            if choices.chance(0.04):
                element_type = choices.pick(arithmetic.others)
            style = _style(choices) if choices.chance(0.1) else usual_style
            layouts[array] = chooser.layout(array, element_type, style)
    if KEYS in layouts:
        layouts[KEYS] = replace(layouts[KEYS], element="int")
    return {array: layouts[names.leader(array)] for array in names.ranks}


def is_declarable(layouts: dict[str, Layout], call: Call) -> bool:
    """C wants each length of a VLA to be positive."""
    vlas = [layout for layout in layouts.values() if layout.style is Style.VLA]
    return all(call.values.get(length, 1) > 0 for layout in vlas for length in layout.lengths)


@dataclass(frozen=True)
class Place:
    """The `struct place` of nests.h."""

    block: int
    elements: int
    origin: int
    fence_after: bool


def choose_places(
    choices: Choices, extents: dict[str, Interval], pairs: list[tuple[str, str]]
) -> dict[str, Place]:
    """Gives each array a block, except that one of the pairs shares one."""
    places = {
        array: Place(block, high - low + 1, -low, not choices.chance(0.35))
        for block, (array, (low, high)) in enumerate(extents.items())
    }
    if pairs:
        first, second = choices.pick(pairs)
        one, other = extents[first], extents[second]
        distance = choices.weighted(
            (3, 0),
            (3, choices.pick([1, -1, 2, -3, 8, -16])),
            (1, one.high // 2),
            # They share one element at either end, or just touch.
            (1.5, one.high - other.low),
            (1.5, one.low - other.high),
            (1, one.high - other.low + 1),
        )
        low, high = one.hull(other.plus(point(distance)))
        places[first] = replace(places[first], elements=high - low + 1, origin=-low)
        places[second] = replace(places[first], origin=distance - low)
    return places

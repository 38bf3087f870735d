"""The parameters with which a nest is called."""

from dataclasses import dataclass
from math import prod

from choices import Choices

from .footprint import Footprint
from .intervals import point
from .mutations import OVERWRITTEN_SIZE
from .tree import SIZES, Names, Node

# Statements that run, and elements of all arrays. These keep a call within a few milliseconds.
_BUDGET = (2_500_000, 250_000)
# A stencil is tiled in time only on arrays of 3 MiB.
_HUGE_BUDGET = (7_500_000, 1_200_000)

# Around the widths of vectors, kernels and tiles.
_EDGES = [5, 7, 8, 9, 12, 13, 15, 16, 17, 23, 24, 25, 31, 32, 33, 47, 48, 49, 63, 64, 65]
_LARGE = [67, 96, 97, 127, 129, 131, 193, 257, 301]
_LONG = [257, 385, 513, 601, 1025, 2051, 4099]
_OTHERS = {
    "r": [3, 1, 2, 4, 5],
    "steps": [4, 5, 2, 1, 3, 7, 9, 18],
    "stride": [1, 2, 1, 2, 3, 0, -1],
    "pad": [1, 0, 2, 3],
    "off": [0, 1, 2, 3, 5, -1, -2, 250],
}
_NEVER_REACHED = 1_000_000


@dataclass(frozen=True)
class Call:
    values: dict[str, int]
    footprint: Footprint
    # Whether `mark` points at `n`, and `handle` at a base pointer.
    overwrites: bool
    # Whether arrays may overlap. Some calls are kept free of that, so that the new version runs.
    may_overlap: bool


def _size(choices: Choices, scale: str, is_long: bool) -> int:
    match scale:
        case "tiny":
            return choices.pick([1, 2, 3, 4, 6])
        case "empty" if is_long:
            return choices.pick([0, -1, 0, -7])
        case "large":
            return choices.pick(_LARGE)
        case "huge":
            return choices.pick([701, 1031])
        case "lopsided" if is_long:
            return choices.pick(_LONG)
    return choices.pick(_EDGES)


def _elements(names: Names, footprint: Footprint) -> int:
    return sum(
        prod(high - low + 1 for low, high in (footprint.span(array, d) for d in range(rank)))
        for array, rank in names.ranks.items()
    )


def choose_constants(choices: Choices, names: Names) -> dict[str, int]:
    """Sizes that the source spells out."""
    if not choices.chance(0.12):
        return {}
    sizes = [size for size in SIZES if size in names.words and choices.chance(0.7)]
    if "mark" in names.words:
        sizes = [size for size in sizes if size != "n"]
    return {size: choices.pick([*_EDGES, 3, 4, 67, 96]) for size in sizes}


def _choose_call(
    choices: Choices, nest: list[Node], names: Names, constants: dict[str, int], scale: str
) -> Call:
    sizes = [size for size in SIZES if size in names.words and size not in constants]
    special = choices.pick(sizes or [""])
    values = {size: _size(choices, scale, size == special) for size in sizes}
    values |= {name: choices.pick(some) for name, some in _OTHERS.items() if name in names.words}
    if "steps" in values and scale in ("large", "huge"):
        values["steps"] = choices.between(4, 6)
    if "limit" in names.words:
        values["limit"] = choices.between(0, 20) if scale == "failing" else _NEVER_REACHED
    may_overlap = scale in ("overlapping", "tiny", "empty")
    resizes = "mark" in names.words and "n" in values
    overwrites = may_overlap and (resizes or "handle" in names.words) and choices.chance(0.7)
    most_work, most_elements = _HUGE_BUDGET if scale == "huge" else _BUDGET
    while True:
        ranges = {name: point(value) for name, value in (values | constants).items()}
        if overwrites and resizes:
            ranges["n"] = ranges["n"].hull(point(OVERWRITTEN_SIZE))
        footprint = Footprint(nest, names, ranges)
        largest = max(sizes, key=values.__getitem__, default=None)
        fits = footprint.work <= most_work and _elements(names, footprint) <= most_elements
        if fits or largest is None or values[largest] < 8:
            return Call(values, footprint, overwrites, may_overlap)
        values[largest] = values[largest] * 2 // 3


def choose_calls(
    choices: Choices, nest: list[Node], names: Names, constants: dict[str, int]
) -> list[Call]:
    scales = ["medium"]
    for scale, probability in [
        ("medium", 0.9),
        ("tiny", 0.9),
        ("empty", 0.8),
        ("large", 0.95),
        ("lopsided", 0.8),
        ("huge", 0.15 if "steps" in names.words else 0.02),
        ("overlapping", 0.9),
        ("overlapping", 0.7),
        # This one ends the process.
        ("failing", 0.7 if "limit" in names.words else 0),
    ]:
        if choices.chance(probability):
            scales.append(scale)
    return [_choose_call(choices, nest, names, constants, scale) for scale in scales]

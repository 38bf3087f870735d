"""The arrays that a kernel gets from its caller.

Their lengths depend on two parameters: `n`, which bounds the counter `i`, and `m`, which is the
length of a row and at least 1. A third, `q`, is small and may be 0.
"""

from dataclasses import dataclass
from enum import Enum, auto

from .scalars import Scalar

MOST_N, MOST_M, MOST_Q = 200, 12, 5


class Content(Enum):
    # Any numbers. Only these arrays are written, or overlap.
    DATA = auto()
    # Zeros and ones.
    FLAGS = auto()
    # Subscripts below n.
    KEYS = auto()
    # The same, among others that are out of bounds.
    BAD_KEYS = auto()
    # Each subscript below n once.
    PERMUTATION = auto()
    # They rise from 0 to 3 * n, by at most 6 at a time.
    OFFSETS = auto()


class Shape(Enum):
    LINE = auto()
    REVERSED = auto()
    PERMUTED = auto()
    HALO = auto()
    HALF = auto()
    PAIRS = auto()
    STRIDED = auto()
    STRIDED_BY_M = auto()
    ROWS = auto()
    COLUMNS = auto()
    SEGMENTS = auto()
    TABLE = auto()
    ROW = auto()
    # The pointer is null if q is 0.
    OPTIONAL = auto()

    @property
    def length(self) -> str:
        """Just enough for its accesses, so that one too many hits a guard page."""
        return {
            Shape.HALO: "n + 2",
            Shape.HALF: "n / 2",
            Shape.PAIRS: "2 * n",
            Shape.STRIDED: "n ? 3 * n - 2 : 0",
            Shape.STRIDED_BY_M: "n ? (n - 1) * m + 1 : 0",
            Shape.ROWS: "n * m",
            Shape.COLUMNS: "m * n",
            Shape.SEGMENTS: "3 * n",
            Shape.TABLE: "16",
            Shape.ROW: "m",
        }.get(self, "n")


@dataclass(frozen=True)
class Record:
    """A struct with the members f0, f1 and so on, and perhaps an array `t` after them."""

    name: str
    fields: tuple[Scalar, ...]
    row: Scalar | None

    ROW_LENGTH = 3

    def __str__(self) -> str:
        return f"struct {self.name}"

    @property
    def layout(self) -> str:
        row = self.row.layout * self.ROW_LENGTH if self.row else ""
        return "".join(field.layout for field in self.fields) + row

    @property
    def definition(self) -> str:
        members = [f"{field} f{k};" for k, field in enumerate(self.fields)]
        members += [f"{self.row} t[{self.ROW_LENGTH}];"] if self.row else []
        return f"{self} {{ {' '.join(members)} }};"


@dataclass(frozen=True)
class Array:
    name: str
    element: Scalar | Record
    length: str
    # None if only the statement that made it knows how to access it.
    shape: Shape | None
    is_written: bool
    content: Content

    def __str__(self) -> str:
        return self.name

"""The state of one call of a generated function, and the integers and sections that it names."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .devices import SLOT, SPACING, Device, Entry, Span, require

# As in offload.h. The runtime has one more, and the host's number comes after that.
DEVICES = 3
HOST = 4

RECORD, POINTER, MEMBERS = "s", "s->p", ("s->x", "s->y")
# A loop's counter is k.
TERMS: dict[str, Callable[[dict[str, int]], int]] = {
    "0": lambda _: 0,
    "1": lambda _: 1,
    "n": lambda v: v["n"],
    "m": lambda v: v["m"],
    "none": lambda v: v["none"],
    "k": lambda v: v["k"],
    "n - 1": lambda v: v["n"] - 1,
    "n + 1": lambda v: v["n"] + 1,
    "2 * n": lambda v: 2 * v["n"],
    "k % 2 * n": lambda v: v["k"] % 2 * v["n"],
}


class Pointer(NamedTuple):
    address: int
    # The array that it may not leave.
    array: Span


class Section(NamedTuple):
    base: str
    # Keys of TERMS, or numbers.
    start: str
    length: str

    def __str__(self) -> str:
        return f"{self.base}[{self.start}:{self.length}]"

    def at(self, index: str) -> str:
        return f"{self.base}[{index if self.start == '0' else f'{self.start} + {index}'}]"

    def first(self) -> str:
        return self.base if self.start == "0" else f"{self.base} + ({self.start})"


@dataclass(frozen=True)
class Call:
    """What a function starts with."""

    integers: dict[str, int]
    pointers: dict[str, Pointer]
    default_device: int
    # The number of the launch that fails, from one.
    failing: int
    # The entries of the index list.
    indices: list[int]


class Machine:
    def __init__(self, call: Call) -> None:
        self.integers = dict(call.integers)
        # The record's pointer is left out while its value is not known.
        self.pointers = dict(call.pointers)
        self.indices = call.indices
        self.default_device = call.default_device
        self.devices = [Device() for _ in range(DEVICES)]
        self.has_returned = False
        self.has_moved_pointer = False
        self._launches_to_failure = call.failing

    def launch(self) -> bool:
        """Returns whether it succeeds."""
        self._launches_to_failure -= 1
        return self._launches_to_failure != 0

    def value(self, term: str) -> int:
        return TERMS[term](self.integers) if term in TERMS else int(term)

    def span(self, section: Section) -> Span:
        require(section.base in self.pointers)
        address, array = self.pointers[section.base]
        if section.base == RECORD:
            return array
        begin = address + self.value(section.start)
        span = Span(begin, begin + self.value(section.length))
        require(span.begin <= span.end and array.holds(span))
        return span

    def entry(self, section: Section, map_type: str) -> Entry:
        span = self.span(section)
        pointer = self.pointers[POINTER].address if section.base == POINTER else None
        return Entry(span, map_type, section.base in MEMBERS, pointer)

    def receive(self, downloads: list[Span]) -> None:
        """A download from the record may bring back an older value of its pointer."""
        if self.has_moved_pointer and any(SLOT <= span.begin < SPACING for span in downloads):
            self.pointers.pop(POINTER, None)

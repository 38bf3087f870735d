"""A model of a device's table of mappings, which refuses what the runtime's contract forbids.

It knows which elements are present and which are defined, but not their values. Where the outcome
depends on the order of a directive's entries, it refuses or takes the elements to be undefined.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

# Addresses count elements. Each allocation starts at a multiple of this.
SPACING = 1 << 32
# The address of the record, and of the pointer that is its first member.
SLOT = 0


class InvalidError(Exception):
    """The program would break the contract, or have undefined behaviour."""


def require(condition: bool) -> None:
    if not condition:
        raise InvalidError


class Span(NamedTuple):
    begin: int
    end: int

    def is_empty(self) -> bool:
        return self.begin == self.end

    def holds(self, other: "Span") -> bool:
        return self.begin <= other.begin < self.end and other.end <= self.end

    def meets(self, other: "Span") -> bool:
        return self.begin < other.end and other.begin < self.end


class Entry(NamedTuple):
    """A section in a map clause."""

    span: Span
    # Such as "to" or "always, from".
    type: str
    is_member: bool = False
    # The value of the record's pointer, if the section is reached through it.
    pointer: int | None = None


@dataclass(eq=False)
class Mapping:
    span: Span
    references: int = 0
    defined: list[Span] = field(default_factory=list)

    def define(self, span: Span) -> None:
        joined = [old for old in self.defined if old.begin <= span.end and span.begin <= old.end]
        self.defined = [old for old in self.defined if old not in joined]
        self.defined.append(_hull([span, *joined]))


def _hull(spans: list[Span]) -> Span:
    return Span(min(span.begin for span in spans), max(span.end for span in spans))


def _units(entries: list[Entry]) -> list[tuple[Span, list[Entry]]]:
    """Members of the record are mapped as one, with the gap between them."""
    members = [entry for entry in entries if entry.is_member]
    if len(members) < 2:
        return [(entry.span, [entry]) for entry in entries]
    require(not any(entry.span.is_empty() or entry.type == "delete" for entry in members))
    others = [(entry.span, [entry]) for entry in entries if not entry.is_member]
    return [(_hull([entry.span for entry in members]), members), *others]


class Device:
    def __init__(self) -> None:
        self.mappings: list[Mapping] = []
        # The host's value of the record's pointer when it was attached, and what it points into.
        self._attached: tuple[int, Mapping] | None = None
        # LLVM 22's runtime deadlocks if it logs an update of a mapping with an attached pointer.
        self.can_log = True

    def find(self, span: Span) -> Mapping | None:
        for mapping in self.mappings:
            if mapping.span.holds(span):
                return mapping
        for mapping in self.mappings:
            # An empty section also matches between a mapping and its base pointer.
            is_near = mapping.span.begin // SPACING == span.begin // SPACING
            require(not (is_near if span.is_empty() else mapping.span.meets(span)))
        return None

    def read(self, span: Span) -> None:
        if not span.is_empty():
            mapping = self.find(span)
            require(mapping is not None and any(part.holds(span) for part in mapping.defined))

    def write(self, span: Span) -> None:
        if not span.is_empty() and (mapping := self.find(span)):
            mapping.define(span)
            if span.begin == SLOT:
                self._attached = None

    def follow(self, pointer: int, span: Span) -> None:
        """A kernel reaches a section through the record's pointer."""
        require(span.is_empty() or self._attached == (pointer, self.find(span)))

    def begin(self, entries: list[Entry]) -> None:
        # With unified memory, an empty section is never present.
        needed = [entry.span for entry in entries if "present" in entry.type]
        require(all(not span.is_empty() and self.find(span) for span in needed))
        units = _units(entries)
        absent = [(span, parts) for span, parts in units if not self.find(span)]
        new = [Mapping(span) for span in dict(absent) if not span.is_empty()]
        require(not any(a.span.meets(b.span) for a in new for b in new if a is not b))
        self.mappings += new
        for span, parts in units:
            mapping = self.find(span)
            if not mapping:
                continue
            require(mapping not in new or not span.is_empty())
            mapping.references += 1
            twins = [other for hull, other in absent if hull == span and other is not parts]
            is_copied = mapping in new and all(len(t) == 1 and "to" in t[0].type for t in twins)
            for entry in parts:
                if "to" in entry.type and (is_copied or "always" in entry.type):
                    self.write(entry.span)
        for entry in entries:
            if entry.pointer is not None:
                self._attach(entry.pointer, entry.span, new)

    def _attach(self, pointer: int, span: Span, new: list[Mapping]) -> None:
        record, target = self.find(Span(SLOT, SLOT + 1)), self.find(span)
        if record and target and (record in new or target in new):
            self._attached = (pointer, target)
        elif self._attached != (pointer, target):
            self._attached = None

    def end(self, entries: list[Entry]) -> list[Span]:
        """Returns what may be downloaded."""
        found = [(m, parts) for span, parts in _units(entries) if (m := self.find(span))]
        for mapping, parts in found:
            mapping.references = 0 if parts[0].type == "delete" else mapping.references - 1
        downloads = [
            entry.span
            for mapping, parts in found
            for entry in parts
            if "from" in entry.type and (mapping.references <= 0 or "always" in entry.type)
        ]
        for span in downloads:
            self.read(span)
        self.mappings = [mapping for mapping in self.mappings if mapping.references > 0]
        return downloads

    def update(self, entries: list[Entry]) -> list[Span]:
        """Returns what is downloaded."""
        present = [entry for span, parts in _units(entries) if self.find(span) for entry in parts]
        downloads = [entry.span for entry in present if entry.type == "from"]
        for span in downloads:
            self.read(span)
        for entry in present:
            if entry.type == "to":
                self.write(entry.span)
                mapping = self.find(entry.span)
                self.can_log &= not (mapping and mapping.span.holds(Span(SLOT, SLOT + 1)))
        return downloads

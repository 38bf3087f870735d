"""A function that grows one statement at a time, and is valid in all its calls after each.

A statement is its text, and its effect on a `Machine`. Conditions depend only on the arguments, so
a run of the model decides whether a new statement may stay.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from choices import Choices

from .devices import InvalidError, require
from .frame import Frame
from .helpers import helper
from .machine import POINTER, Machine, Section

ATTEMPTS = 3


@dataclass
class Statement:
    # Lines, and the blocks between them.
    text: "Sequence[str | Block]"
    run: Callable[[Machine], None]
    # What the text needs before the function.
    definitions: Sequence[str] = ()
    # What later statements should return to, or just miss.
    mapped: Sequence[Section] = ()


@dataclass
class Block:
    statements: list[Statement] = field(default_factory=list)
    is_loop: bool = False
    # No jump may leave it.
    is_region: bool = False
    # The kinds of statement that it starts with.
    opening: "Sequence[Maker]" = ()

    def run(self, machine: Machine) -> None:
        for statement in self.statements:
            if not machine.has_returned:
                statement.run(machine)

    def lines(self) -> Iterator[str]:
        for statement in self.statements:
            for part in statement.text:
                lines = part.lines() if isinstance(part, Block) else [part]
                yield from (f"  {line}" for line in lines)


@dataclass(frozen=True)
class Place:
    """Where a statement is to go."""

    depth: int = 0
    in_loop: bool = False
    in_region: bool = False


# Returns nothing if its kind of statement cannot go in that place.
Maker = Callable[["Function", Place], Statement | None]


class Function:
    def __init__(
        self,
        choices: Choices,
        frame: Frame,
        makers: list[tuple[float, Maker]],
        statements_per_block: int = 3,
    ) -> None:
        self.choices = choices
        self.frame = frame
        self.body = Block()
        self.definitions: list[str] = []
        self.throws = False
        self._makers = makers
        self._statements_per_block = statements_per_block
        self._mapped: list[Section] = []

    def outcomes(self) -> list[Machine]:
        machines = [Machine(call) for call in self.frame.calls]
        for machine in machines:
            self.body.run(machine)
            for device in machine.devices:
                for array in self.frame.own.values():
                    require(not any(array.meets(mapping.span) for mapping in device.mappings))
        return machines

    def add(self, block: Block, place: Place, maker: Maker | None = None) -> None:
        """Appends a statement if a valid one turns up, and fills its blocks."""
        maker = maker or self.choices.weighted(*self._makers)
        for _ in range(ATTEMPTS):
            statement = maker(self, place)
            if statement and self._accepts(block, statement):
                break
        else:
            return
        self.definitions += statement.definitions
        self._mapped += statement.mapped
        for inner in statement.text:
            if isinstance(inner, Block):
                in_loop = place.in_loop or inner.is_loop
                inside = Place(place.depth + 1, in_loop, place.in_region or inner.is_region)
                count = self.choices.between(0 if inner.opening else 1, self._statements_per_block)
                for own in [*inner.opening, *[None] * count]:
                    self.add(inner, inside, own)

    def _accepts(self, block: Block, statement: Statement) -> bool:
        block.statements.append(statement)
        try:
            self.outcomes()
        except InvalidError:
            block.statements.pop()
            return False
        return True

    def section(self, place: Place, reuse: float) -> Section:
        """With the given probability, it is one that was mapped, or a neighbour of that."""
        choices = self.choices
        base = choices.pick(self.frame.bases)
        known = [old for old in self._mapped if place.in_loop or "k" not in old.start]
        if known and choices.chance(reuse):
            old = choices.pick(known[::-1][:4])
            if not choices.chance(0.3):
                return old
            base = old.base
        starts = [(8, "0"), (3, "n"), (1, "1"), (1, "n - 1"), (1, "n + 1")]
        starts += [(4, "k % 2 * n"), (1, "k")] if place.in_loop else []
        lengths = [(14, "n"), (2, "m"), (2, "2 * n"), (1, "n + 1"), (1, "n - 1"), (0.5, "0")]
        lengths += [(0.7, "none")]
        if base != POINTER and choices.chance(0.04):
            return Section(base, "0", str(self.frame.capacity))
        return Section(base, choices.weighted(*starts), choices.weighted(*lengths))

    def outlined(
        self, statement: Statement, section: Section, text: list[str], other: Section | None = None
    ) -> Statement:
        """Replaces a statement's text with a call of a helper, which has p[0:count] and q."""
        pointer = f"{self.frame.element} *"
        parameters = {"p": pointer, "count": "long ", "q": pointer, "sum": "unsigned long "}
        name, definitions = self.helper(parameters, text)
        arguments = f"{section.first()}, {section.length}, {(other or section).first()}, sum"
        return replace(statement, text=[f"sum = {name}({arguments});"], definitions=definitions)

    def helper(self, parameters: dict[str, str], body: list[str]) -> tuple[str, list[str]]:
        name = f"{self.frame.name}_helper{len(self.definitions)}"
        return helper(self.choices, self.frame, name, parameters, body)

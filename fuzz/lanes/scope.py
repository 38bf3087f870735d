"""What a statement can name, and where it can jump."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from choices import Choices

from .program import Program
from .scalars import Scalar, Value


@dataclass(eq=False)
class Variable:
    type: Scalar
    name: str
    # Set if it is an array: a number, or m.
    length: str | None = None
    is_mutable: bool = True
    # The same in all iterations of the kernel's loop.
    is_uniform: bool = False
    # Nothing has read its latest value, so the code that computed it would be dead.
    is_unread: bool = True
    # Something was assigned to it. What has read it since may only have been another assignment.
    is_changed: bool = False


@dataclass(frozen=True)
class Counter:
    name: str
    # It is at least 0, and less than this.
    bound: str
    is_uniform: bool


@dataclass
class Scope:
    program: Program
    # False in a helper, which knows neither the arrays nor i, n, m and q.
    in_kernel: bool
    variables: list[Variable] = field(default_factory=list)
    # The names of structs, whose members are among the variables.
    records: list[str] = field(default_factory=list)
    counters: list[Counter] = field(default_factory=list)
    # Statements such as `break;`.
    jumps: list[str] = field(default_factory=list)
    depth: int = 0
    # The most times that a statement here runs in one iteration of the kernel's loop.
    trips: int = 1

    @property
    def choices(self) -> Choices:
        return self.program.choices

    def nested(self, *jumps: str, counter: Counter | None = None, trips: int = 1) -> "Scope":
        return replace(
            self,
            variables=[*self.variables],
            records=[*self.records],
            counters=[*self.counters, *([counter] if counter else [])],
            jumps=[*self.jumps, *jumps],
            depth=self.depth + 1,
            trips=self.trips * trips,
        )

    def declare(self, value: Value) -> str:
        name = self.program.fresh("v")
        self.variables.append(Variable(value.type, name))
        return f"{value.type} {name} = {value};"


# Writes the statements of a block, in a scope of its own.
Block = Callable[[Scope], list[str]]


def braced(head: str, body: Sequence[str], tail: str = "") -> list[str]:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in body), f"}} {tail}".rstrip()]

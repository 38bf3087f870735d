"""Random subscripts, values, conditions and assignments."""

from dataclasses import dataclass

from choices import Choices

from .arithmetic import Arithmetic
from .tree import ARRAYS_OF_RANK, SCALARS, SIZES, Assign, element, shifted


@dataclass(frozen=True)
class Terms:
    choices: Choices
    arithmetic: Arithmetic

    def size(self) -> str:
        return self.choices.weighted(*zip((5, 3, 1), SIZES, strict=True))

    def offset(self) -> int:
        return self.choices.pick([1, -1, 1, -1, 2, -2, 3, 8])

    def odd_subscript(self, counter: str, counters: list[str]) -> str:
        other, constant = self.choices.pick(counters), self.choices.between(2, 4)
        return self.choices.weighted(
            (8, shifted(counter, self.offset())),
            (2, str(constant - 2)),
            (2, f"{counter} + {other}"),
            (1, f"{counter} - {other} + n"),
            (2, f"n - 1 - {counter}"),
            (2, shifted(f"{constant} * {counter}", self.choices.between(0, 1))),
            (1.5, f"{counter} + off"),
            (1, f"{counter} / {constant}"),
            (1, f"{counter} % {constant}"),
            (0.7, f"MIN({counter} + 1, n - 1)"),
            (0.7, f"MAX({counter} - 1, 0)"),
            (0.7, f"{counter} * stride"),
            (0.4, f"BYTE({counter} + off)"),
            (0.3, f"{counter} * {other} % 7"),
        )

    def access(self, counters: list[str], least_rank: int = 1) -> str:
        most = min(len(counters), 3)
        rank = self.choices.weighted((2, 1), (6, 2), (1, 3))
        rank = min(max(rank, least_rank), most)
        subscripts = [
            self.odd_subscript(counter, counters) if self.choices.chance(0.15) else counter
            for counter in self.choices.shuffled(counters)[:rank]
        ]
        return element(self.choices.pick(ARRAYS_OF_RANK[rank]), subscripts)

    def leaf(self, counters: list[str]) -> str:
        match self.choices.weighted((14, "access"), (1, "factor"), (1, "scalar"), (1, "counter")):
            case "access" if counters:
                return self.access(counters)
            case "counter" if counters:
                return f"(U)(T){self.choices.pick(counters)}"
            case "scalar":
                return self.choices.pick(SCALARS)
        return "alpha"

    def value(self, counters: list[str], depth: int = 1) -> str:
        if depth == 0 or not self.choices.chance(0.8):
            return self.leaf(counters)
        left, right = self.value(counters, depth - 1), self.leaf(counters)
        return self.choices.weighted(
            (4, f"({left} + {right})"),
            (4, f"{left} * {right}"),
            (2, f"({left} - {right})"),
            (1, self.arithmetic.least(left, right)),
            (1, self.arithmetic.call(self.choices, left)),
            (0.5, self.arithmetic.divided(left, right)),
            (1, self.arithmetic.risky(self.choices, left, right)),
            (0.3, f"({left} + (U)(T){self.choices.pick([*counters, 'n'])} * (U)0.1)"),
        )

    def assignment(self, counters: list[str]) -> Assign:
        if not counters or self.choices.chance(0.12):
            target = self.choices.pick(SCALARS)
        else:
            target = self.access(counters, self.choices.pick([2, 2, 1]))
        operator = self.choices.pick(["=", "+=", "+=", "-="])
        return Assign(target, operator, self.value(counters, self.choices.pick([1, 1, 2])))

    def comparison(self, counters: list[str]) -> str:
        counter, other = self.choices.shuffled([*counters, *counters[:1]])[:2]
        if other == counter:
            other = "off"
        relation = self.choices.pick(["<", ">", "<=", ">=", "!=", "=="])
        constant = self.choices.between(2, 5)
        return self.choices.weighted(
            (4, f"{counter} {relation} {other}"),
            (2, f"{counter} {relation} {constant}"),
            (2, f"{counter} + {other} {relation} {self.size()}"),
            (1, f"2 * {counter} {relation} {other} + {constant}"),
            (1, f"{counter} % {constant} {relation} 1"),
            (0.5, f"({counter} + {other}) & 1"),
            (0.5, f"{counter} / {constant} {relation} {other}"),
            (0.7, f"off {relation} 1"),
        )

    def affine_condition(self, counters: list[str]) -> str:
        first = self.comparison(counters)
        if not self.choices.chance(0.25):
            return first
        return f"({first}) {self.choices.pick(['&&', '||'])} ({self.comparison(counters)})"

    def data_condition(self, counters: list[str]) -> str:
        return self.arithmetic.less(self.access(counters), self.leaf(counters))

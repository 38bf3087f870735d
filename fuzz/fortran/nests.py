"""Loop nests and array statements, whose subscripts stay in bounds for any extents."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from choices import Choices

from .arrays import Array, Arrays

EXTENTS = ("n", "m", "p")


class Axis(NamedTuple):
    """Runs from 1 + margin to extent - margin, so a subscript may be off by the margin."""

    # Array syntax has none.
    counter: str | None
    extent: str
    margin: int = 0
    # For array syntax. A loop chooses its own.
    step: int = 1

    def as_section(self) -> "Axis":
        return self._replace(counter=None)


def _plus(term: str, offset: int) -> str:
    return f"{term}{offset:+}" if offset else term


def _indent(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class Nests:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.arrays = Arrays(choices)
        # Only then can loops be triangular, and one array stand in several roles.
        self._is_square = choices.chance(0.4)
        # Whether an assignment replaces, unread, what an earlier iteration has put in an element.
        self.overwrites = False

    def nest(self) -> list[str]:
        forms = (4, self._product), (3, self._stencil), (3, self._mixture), (2, self._columns)
        return self._choices.weighted(*forms)()

    def _axes(self, count: int, margin: int) -> list[Axis]:
        extents = ["n"] * count if self._is_square else EXTENTS
        return [Axis("ijk"[i], extents[i], margin) for i in range(count)]

    def _subscript(self, axis: Axis, lower: int) -> str:
        offset = lower - 1 + self._choices.pick([0, -1, 1][: 1 + 2 * axis.margin])
        if axis.counter and self._choices.chance(0.03):
            return _plus(f"{axis.extent}-{axis.counter}", offset + 1)
        if axis.counter:
            return _plus(axis.counter, offset)
        first, last = 1 + axis.margin + offset, _plus(axis.extent, offset - axis.margin)
        if axis.step != 1:
            return f"{first}:{last}:{axis.step}" if axis.step > 0 else f"{last}:{first}:{axis.step}"
        return f"{first}:{last}" if axis.margin else ":"

    def _array(self, axes: Sequence[Axis], reuse: float) -> Array:
        return self.arrays.get(tuple(axis.extent for axis in axes), reuse)

    def _at(self, array: Array, axes: Sequence[Axis]) -> str:
        return f"{array}({', '.join(self._subscript(axis, array.lower) for axis in axes)})"

    def _element(self, axes: Sequence[Axis], reuse: float) -> str:
        """May be transposed, unless that would change the shape of a section."""
        if any(axis.counter for axis in axes) and self._choices.chance(0.3):
            axes = axes[::-1]
        return self._at(self._array(axes, reuse), axes)

    def _operand(self, axes: Sequence[Axis]) -> str:
        """Has all the axes that are sections, and some of the others."""
        loops = self._choices.shuffled([axis for axis in axes if axis.counter])
        chosen = [axis for axis in axes if not axis.counter]
        rank = self._choices.weighted((4, 2), (1, 1))
        return self._element(chosen + loops[: max(rank - len(chosen), 0)], 0.6)

    def _expression(self, axes: Sequence[Axis]) -> str:
        simple = ["0.5 * {}", "{} * {}", "{} - 0.25 * {}", "({} - {})**2"]
        form = self._choices.pick([*simple, "0.3 * {} + {} * {}", "{} * {} - 0.7 * {}", "{} / {}"])
        return form.format(*(self._operand(axes) for _ in range(form.count("{}"))))

    def _statement(self, axes: Sequence[Axis]) -> str:
        target, value = self._operand(axes), self._expression(axes)
        value = self._choices.pick([f"{target} + ", ""]) + value
        counters = {axis.counter for axis in axes if axis.counter}
        is_repeated = not counters <= set(re.findall(r"\w+", target))
        self.overwrites |= is_repeated and target not in value
        assignment = f"{target} = {value}"
        if not self._choices.chance(0.25):
            return assignment
        keyword = "if" if all(axis.counter for axis in axes) else "where"
        return f"{keyword} (real({self._operand(axes)}) < 0.125) {assignment}"

    def _loop(self, axis: Axis, outer: Sequence[Axis], body: list[str]) -> list[str]:
        choices = self._choices
        sizes = [
            f"size({array}, {index + 1})"
            for array in self.arrays.all
            for index, extent in enumerate(array.shape)
            if extent == axis.extent
        ]
        extent = choices.pick(sizes) if sizes and choices.chance(0.5) else axis.extent
        first, last = str(1 + axis.margin), _plus(extent, -axis.margin)
        if outer and self._is_square and choices.chance(0.35):
            other = str(choices.pick(outer).counter)
            triangles = (first, other), (other, last), (first, f"{other}-1"), (f"{other}+1", last)
            first, last = choices.pick(triangles)
        control = choices.weighted(
            (12, f"{first}, {last}"), (2, f"{last}, {first}, -1"), (1, f"{first}, {last}, 2")
        )
        return [f"do {axis.counter} = {control}", *_indent(body), "end do"]

    def _loops(self, axes: Sequence[Axis], body: list[str]) -> list[str]:
        """Takes the outermost first. Now and then a statement joins a loop."""
        for depth in reversed(range(len(axes))):
            if self._choices.chance(0.07):
                extra = [self._statement(axes[: depth + 1])]
                body = self._choices.pick([body + extra, extra + body])
            body = self._loop(axes[depth], axes[:depth], body)
        return body

    def _product(self) -> list[str]:
        choices = self._choices
        i, j, k = self._axes(3, int(choices.chance(0.15)))
        form = choices.pick(["loops", "accumulator", "sum", "columns"])
        i = i.as_section() if form == "columns" else i
        k = k.as_section() if form == "sum" else k
        target = self._element([i, j], 0.2)
        term = choices.weighted(
            (5, "{} * {}"), (1, "({} - {})**2"), (1, "0.5 * {} * {}"), (1, "{} / {}")
        )
        term = term.format(self._element([i, k], 0.15), self._element([k, j], 0.15))
        if form == "loops":
            return self._loops(choices.shuffled([j, k, i]), [f"{target} = {target} + {term}"])
        if form == "sum":
            return self._loops(choices.shuffled([j, i]), [f"{target} = sum({term})"])
        if form == "accumulator":
            inner = self._loop(k, [i, j], [f"total = total + {term}"])
            last = choices.pick(["total", f"0.3 * total + 0.7 * {target}"])
            body = [f"total = {choices.pick(['0', target])}", *inner, f"{target} = {last}"]
            return self._loops(choices.shuffled([j, i]), body)
        body = self._loop(k, [j], [f"{target} = {target} + {term}"])
        if choices.chance(0.4):
            body = [f"{target} = 0.25", *body]
        if choices.chance(0.4):
            body = [*body, f"where (real({target}) < 0) {target} = 0"]
        return self._loops([j], body)

    def _stencil(self) -> list[str]:
        choices = self._choices
        axes = self._axes(choices.weighted((4, 2), (1, 1)), 1)
        sections = choices.between(0, len(axes))
        axes = [axis.as_section() for axis in axes[:sections]] + axes[sections:]
        old, new = self._array(axes, 0.3), self._array(axes, 0.35)

        def sweep(target: Array, source: Array, points: int) -> list[str]:
            terms = " + ".join(self._at(source, axes) for _ in range(points))
            value = f"0.3 * ({terms})" if points > 1 else terms
            if choices.chance(0.3):
                weighted = (f"{choices.pick([0.3, 0.1])} * {term}" for term in terms.split(" + "))
                value = " + ".join([f"0.2 * {self._at(target, axes)}", *weighted])
            return self._loops(axes[sections:][::-1], [f"{self._at(target, axes)} = {value}"])

        body = sweep(new, old, choices.between(2, 4))
        if new is not old:
            body += sweep(old, new, choices.pick([1, 3]))
        return ["do t = 1, steps", *_indent(body), "end do"]

    def _columns(self) -> list[str]:
        """Assigns to whole arrays, for which flang calls its runtime."""
        choices = self._choices
        i, j = self._axes(2, 0)
        column = i.as_section()
        body: list[str] = []
        for _ in range(choices.between(1, 2)):
            whole = self._array([column], 0.3)
            simple = (
                self._element([column, j], 0.5),
                f"{whole}({whole.lower - 1}+n:{whole.lower}:-1)",
            )
            body.append(f"{whole} = {choices.pick([self._expression([column, j]), *simple])}")
        chain = self._loop(i, [j], [f"total = 1 / (3 + total + {self._at(whole, [i])})"])
        return self._loops([j], [*body, "total = 0", *chain, f"{self._element([j], 0.2)} = total"])

    def _mixture(self) -> list[str]:
        choices = self._choices
        axes = choices.shuffled(self._axes(2, int(choices.chance(0.4))))
        loops = axes[: choices.weighted((4, 2), (3, 1), (1, 0))]
        step = choices.weighted((6, 1), (1, -1), (1, 2))
        sections = [axis.as_section()._replace(step=step) for axis in axes[len(loops) :]]
        body = [self._statement(loops + sections) for _ in range(choices.between(1, 2))]
        if loops and sections and choices.chance(0.5):
            body.append(f"{self._operand(loops)} = sum({self._expression(loops + sections)})")
        return self._loops(loops, body)

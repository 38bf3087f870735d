"""The statements of a subroutine, whose arrays all have n elements and are apart.

A kernel maps its target `from` only if it overwrites it, and a region uploads all its arrays. So no
element is ever undefined. An array keeps its memory while a region holds it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from choices import Choices

ALLOCATABLE, POINTERS, DUMMIES = ("a", "b"), ("p", "q"), ("x", "y")
# An allocatable array of the module, and an automatic one.
OTHERS = ("level", "work")
DEEPEST = 3
# Keeps every sum far from overflow.
MASK = 65535
FORMS = [(4, "target teams distribute parallel do"), (1, "target")]
# The bounds of a kernel's loop, and a condition on its store.
WHOLE = ("1, n", "")
SOME = [("2, n - 1", ""), ("1, n / 2", ""), ("1, n", "if (iand({}(i), 4) == 0) ")]


@dataclass(frozen=True)
class Place:
    depth: int = 0
    in_loop: bool = False
    # The arrays of the regions around it.
    held: tuple[str, ...] = ()


Maker = Callable[[Place], list[str]]


def indented(lines: Sequence[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class Statements:
    def __init__(self, choices: Choices, name: str) -> None:
        self.choices = choices
        self.name = name
        groups = choices.shuffled([ALLOCATABLE, POINTERS, DUMMIES, OTHERS])[: choices.between(1, 2)]
        self.arrays = [array for group in groups for array in group]
        # The helpers in the subroutine's own translation unit, and those in the other.
        self.helpers: tuple[list[str], list[str]] = ([], [])
        # LLVM 22's runtime deadlocks if it logs an update of a mapping with an attached pointer.
        self.can_log = True

    def body(self) -> list[str]:
        if self.choices.chance(0.2):
            return self._region(Place(), self._loop)
        return self._block(Place(), self._loop, 1)

    def _block(self, place: Place, needed: Maker, most: int = 2) -> list[str]:
        makers: list[tuple[float, Maker]] = [(5, self._host), (5, self._kernel), (3, self._swap)]
        makers += [(1, self._unknown), (4 if place.held else 0.5, self._update)]
        if place.depth < DEEPEST:
            makers += [(2, self._region), (1, self._branch)]
        chosen = [self.choices.weighted(*makers) for _ in range(self.choices.between(0, most))]
        return [line for make in self.choices.shuffled([needed, *chosen]) for line in make(place)]

    def _loop(self, place: Place) -> list[str]:
        inside = replace(place, depth=place.depth + 1, in_loop=True)
        return ["do k = 1, trips", *indented(self._block(inside, self._kernel, 4)), "end do"]

    def _branch(self, place: Place) -> list[str]:
        test = self.choices.pick(["trips > 2", "k == 2"] if place.in_loop else ["trips > 2"])
        body = self._block(replace(place, depth=place.depth + 1), self._host, 1)
        return [f"if ({test}) then", *indented(body), "end if"]

    def _region(self, place: Place, needed: Maker | None = None) -> list[str]:
        arrays = self.choices.shuffled(self.arrays)[: self.choices.between(1, 2)]
        inside = replace(place, depth=place.depth + 1, held=(*place.held, *arrays))
        body = indented(self._block(inside, needed or self._kernel, 1))
        # flang 22 enters a null address for a dummy that is also passed as an explicit-shape array.
        if not set(arrays) & set(DUMMIES) and self.choices.chance(0.5):
            names, leaving = ", ".join(arrays), self.choices.weighted((4, "from"), (1, "release"))
            enter = f"!$omp target enter data map(to: {names})"
            return [enter, *body, f"!$omp target exit data map({leaving}: {names})"]
        maps = [f"map({self.choices.weighted((3, 'tofrom'), (1, 'to'))}: {a})" for a in arrays]
        return [f"!$omp target data {' '.join(maps)}", *body, "!$omp end target data"]

    def _update(self, place: Place) -> list[str]:
        array = self.choices.pick(place.held or self.arrays)
        direction = self.choices.weighted((2, "from"), (1, "to"))
        self.can_log &= direction == "from" or array not in place.held or array == "work"
        return [f"!$omp target update {direction}({array})"]

    def _swap(self, place: Place) -> list[str]:
        free = set(self.arrays) - set(place.held)
        swaps = [
            (ALLOCATABLE, [f"call move_alloc({pair})" for pair in ("a, old", "b, a", "old, b")]),
            (POINTERS, ["last => p", "p => q", "q => last"]),
        ]
        possible = [lines for pair, lines in swaps if free >= set(pair)]
        return self.choices.pick(possible) if possible else self._host(place)

    def _unknown(self, place: Place) -> list[str]:
        call = self.choices.pick(
            ["tick()", f"borrow({self.choices.pick(self.arrays)}, 1_8 * min(n, 1))"]
        )
        return [f"total = total + {call}"]

    def _host(self, place: Place) -> list[str]:
        options = [
            "if (n > 0) print *, {0}(n / 2 + 1)",
            "if (n > 0) {0}(n) = 7",
            "total = total + sum({0})",
            f"{{0}}(:) = iand({{0}} + {{1}}, {MASK})",
            "{0}(1:n / 2) = 3",
            "if (n > 0) total = total + sum({0}([1, n / 3 + 1]))",
        ]
        line = self.choices.pick(options)
        return self._placed(lambda target, source: [line.format(target, source)])

    def _kernel(self, place: Place) -> list[str]:
        choices = self.choices
        form, overwrites = choices.weighted(*FORMS), choices.chance(0.5)
        bounds, test = loop = choices.pick(SOME) if choices.chance(0.35) else WHOLE
        types = ["tofrom", "tofrom", "to", *(["from"] * 2 if overwrites and loop == WHOLE else [])]
        written, read = choices.pick(types), choices.weighted((4, "to"), (1, "tofrom"))
        is_implicit = choices.chance(0.15)

        def text(target: str, source: str) -> list[str]:
            maps = "" if is_implicit else f" map({written}: {target}) map({read}: {source})"
            value = f"{source}(i) * 3 + {'i' if overwrites else f'{target}(i)'}"
            store = f"  {test.format(source)}{target}(i) = iand({value}, {MASK})"
            return [f"!$omp {form}{maps}", f"do i = {bounds}", store, "end do", f"!$omp end {form}"]

        return self._placed(text)

    def _placed(self, text: Callable[[str, str], list[str]]) -> list[str]:
        """Applies a text to two arrays, in place or in a helper."""
        target, source = self.choices.shuffled(self.arrays)[:2]
        if not self.choices.chance(0.35):
            return text(target, source)
        name = f"helper{sum(map(len, self.helpers))}"
        shape = self.choices.weighted((3, ":"), (1, "n"))
        head = [f"integer :: n, u({shape}), v({shape})", "integer(8) :: total"]
        lines = [f"subroutine {name}(u, v, n, total)", *indented(head + text("u", "v"))]
        self.choices.pick(self.helpers).extend([*lines, "end subroutine"])
        return [f"call {name}({target}, {source}, n, total)"]

"""The source of a generator's random decisions, which can be recorded and replayed.

A generator makes a valid program from any sequence of numbers, and a simpler one from smaller
numbers. So a failure is shrunk by editing its sequence, and never gains undefined behaviour.
"""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Choices:
    def __init__(self, source: str | Sequence[int]) -> None:
        """Takes a seed, or a sequence to replay. Past a sequence's end, every choice is zero."""
        self._random = random.Random(source) if isinstance(source, str) else None
        self._script = iter(() if isinstance(source, str) else source)
        self.made: list[int] = []

    def _index(self, count: int, weights: Sequence[float] | None = None) -> int:
        if self._random is None:
            index = min(next(self._script, 0), count - 1)
        elif weights is None:
            index = self._random.randrange(count)
        else:
            index = self._random.choices(range(count), weights)[0]
        self.made.append(index)
        return index

    def between(self, least: int, most: int) -> int:
        """Both ends are included. Shrinks to the least."""
        return least + self._index(most - least + 1)

    def chance(self, probability: float) -> bool:
        """Shrinks to false."""
        return bool(self._index(2, [1 - probability, probability]))

    def pick(self, options: Sequence[T]) -> T:
        """Shrinks to the first."""
        return options[self._index(len(options))]

    def weighted(self, *options: tuple[float, T]) -> T:
        """Takes pairs of a weight and an option. Shrinks to the first."""
        return options[self._index(len(options), [weight for weight, _ in options])][1]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Shrinks to the given order."""
        rest = list(items)
        return [rest.pop(self._index(len(rest))) for _ in items]

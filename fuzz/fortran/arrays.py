"""The arrays of a subroutine, which are made as its statements ask for them."""

from dataclasses import dataclass
from enum import Enum, auto

from choices import Choices


class Storage(Enum):
    ASSUMED_SHAPE = auto()
    CONTIGUOUS = auto()
    EXPLICIT_SHAPE = auto()
    ALLOCATABLE = auto()
    MODULE = auto()
    COMPONENT = auto()
    POINTER = auto()

    def is_view(self) -> bool:
        """Whether the caller passes a section, which may have gaps."""
        return self in (Storage.ASSUMED_SHAPE, Storage.POINTER)


@dataclass(frozen=True)
class Array:
    name: str
    # The names of its extents.
    shape: tuple[str, ...]
    lower: int
    storage: Storage

    def __str__(self) -> str:
        return f"{self.name}%v" if self.storage is Storage.COMPONENT else self.name


class Arrays:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._usual = self._storage()
        self.all: list[Array] = []

    def _storage(self) -> Storage:
        weights = (5, 1, 1, 2, 2, 2, 3)
        return self._choices.weighted(*zip(weights, Storage, strict=True))

    def get(self, shape: tuple[str, ...], reuse: float) -> Array:
        known = [array for array in self.all if array.shape == shape]
        if known and self._choices.chance(reuse):
            return self._choices.pick(known)
        storage = self._storage() if self._choices.chance(0.2) else self._usual
        lower = self._choices.weighted((6, 1), (2, 0), (1, -3), (1, 4))
        self.all.append(Array(f"a{len(self.all)}", shape, lower, storage))
        return self.all[-1]

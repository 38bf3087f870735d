"""What the parts of the generator share while they write one case."""

import itertools

from choices import Choices

from .arrays import Array, Content, Record, Shape
from .scalars import FLOATS, I32, INTEGERS, Scalar


class Program:
    def __init__(self, choices: Choices, name: str) -> None:
        self.choices, self.name = choices, name
        # The type of i, n, m and q.
        self.index = choices.weighted((5, "int"), (1.5, "unsigned"), (2, "size_t"), (1, "long"))
        families = choices.weighted(
            (2, [INTEGERS]),
            (2, [FLOATS]),
            (3, [FLOATS, INTEGERS]),
            (1, [INTEGERS, INTEGERS, INTEGERS]),
            (2, [FLOATS, FLOATS, INTEGERS, INTEGERS]),
        )
        self.types = [choices.pick(family) for family in families]
        fields = tuple(self.any_type() for _ in range(choices.between(2, 3)))
        row = self.any_type() if choices.chance(0.2) else None
        self.record = Record(f"{name}_record", fields, row)
        # How many more statements to write.
        self.budget = choices.between(7, 22)
        self.arrays: list[Array] = []
        # Two arrays that some calls let overlap.
        self.pair: tuple[Array, Array] | None = None
        # The parameters that are members of a struct instead.
        self.members: list[str] = []
        # Lines for the file, for the kernel around its loop, and for the caller.
        self.definitions = [self.record.definition]
        self.before: list[str] = []
        self.after: list[str] = []
        self.setup: list[str] = []
        self._numbers = itertools.count()

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def any_type(self) -> Scalar:
        return self.choices.pick(self.types)

    def integer_type(self) -> Scalar:
        return self.choices.pick([each for each in self.types if not each.is_float] or [I32])

    def float_type(self) -> Scalar:
        return self.choices.pick([each for each in self.types if each.is_float] or FLOATS)

    def new_array(
        self,
        element: Scalar | Record,
        shape: Shape | str,
        is_written: bool = False,
        content: Content = Content.DATA,
    ) -> Array:
        """Takes a shape, or the length of an array that no other statement will use."""
        name = f"a{len(self.arrays)}"
        if isinstance(shape, Shape):
            array = Array(name, element, shape.length, shape, is_written, content)
        else:
            array = Array(name, element, shape, None, is_written, content)
        self.arrays.append(array)
        return array

    def array(self, element: Scalar | Record, shape: Shape, is_written: bool = False) -> Array:
        """Usually one that exists, if one fits."""
        wanted = (element, shape, is_written)
        fits = [
            each for each in self.arrays if (each.element, each.shape, each.is_written) == wanted
        ]
        if fits and (len(fits) > 2 or not self.choices.chance(0.25)):
            return self.choices.pick(fits)
        return self.new_array(*wanted)

    def subscripts(self, content: Content) -> Array:
        """The one array with that content."""
        for array in self.arrays:
            if array.content is content:
                return array
        return self.new_array(I32, "n + 1" if content is Content.OFFSETS else "n", content=content)

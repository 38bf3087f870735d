"""The declarations around a nest, and a caller that runs it on several sets of arrays."""

from collections.abc import Iterator, Sequence

from choices import Choices

from .arrays import Array, Storage
from .nests import EXTENTS

INTEGERS = (*EXTENTS, "steps")


def _colons(array: Array) -> str:
    return ", ".join(":" for _ in array.shape)


def _owner(array: Array) -> str:
    """Declares a variable that the caller can allocate or associate."""
    if array.storage is Storage.COMPONENT:
        return f"type(holder{len(array.shape)}) :: {array.name}"
    attribute = "pointer" if array.storage.is_view() else "allocatable"
    return f"ELEMENT, {attribute} :: {array.name}({_colons(array)})"


def _dummy(array: Array) -> str:
    if array.storage is Storage.EXPLICIT_SHAPE:
        bounds = ", ".join(f"{array.lower}:{extent}{array.lower - 1:+}" for extent in array.shape)
        return f"ELEMENT :: {array.name}({bounds})"
    if array.storage in (Storage.ASSUMED_SHAPE, Storage.CONTIGUOUS):
        attribute = ", contiguous" if array.storage is Storage.CONTIGUOUS else ""
        bounds = ", ".join(f"{array.lower}:" for _ in array.shape)
        return f"ELEMENT{attribute} :: {array.name}({bounds})"
    return _owner(array)


def _passed(arrays: list[Array]) -> list[Array]:
    return [array for array in arrays if array.storage is not Storage.MODULE]


def _signature(name: str, arrays: list[Array]) -> str:
    return f"{name}_run({', '.join([*INTEGERS, *(array.name for array in _passed(arrays))])})"


def callee(name: str, arrays: list[Array], body: list[str]) -> Iterator[str]:
    yield f"module {name}_module"
    yield "  use arrays"
    yield "  implicit none"
    yield from (f"  {_owner(array)}" for array in arrays if array.storage is Storage.MODULE)
    yield "contains"
    yield f"  subroutine {_signature(name, arrays)}"
    yield f"    integer :: {', '.join(INTEGERS)}, i, j, k, t"
    yield "    ELEMENT :: total"
    yield from (f"    {_dummy(array)}" for array in _passed(arrays))
    yield from (f"    {line}" for line in body)
    yield "  end subroutine"
    yield "end module"


def _call(text: str) -> list[str]:
    return ["    !dir$ noinline", f"    call {text}"]


def caller(choices: Choices, name: str, arrays: list[Array]) -> Iterator[str]:
    # The first round is long and contiguous, so that the new version runs.
    rounds = choices.between(1, 4)
    tables: list[str] = []

    def varying(first: int, later: Sequence[int]) -> str:
        values = [first] + [choices.pick(later) for _ in range(rounds - 1)]
        if len(set(values)) == 1:
            return str(first)
        tables.append(f"  integer, parameter :: table{len(tables)}({rounds}) = {values}")
        return f"table{len(tables) - 1}(round)"

    extents = [5, 0, 1, 2, 3, 8, 9, 17, 31, 33, 50]
    body = [f"    {e} = {varying(choices.pick([7, 37, 64, 71, 101]), extents)}" for e in EXTENTS]
    body.append(f"    steps = {varying(choices.pick([2, 5, 9]), [1, 0, 4, 19])}")
    # Only pointers may overlap, so they come last.
    pointers = [array for array in arrays if array.storage is Storage.POINTER]
    for array in [array for array in arrays if array not in pointers] + pointers:
        bounds = f"{array}, {array.lower}, {', '.join(array.shape)}"
        if array.storage.is_view():
            stride = varying(1, [1, 1, 1, 1, 2, -1])
            shift = varying(-1, [-1, -1, 0, 1, 9]) if array in pointers[1:] else "-1"
            body += _call(f"view({bounds}, {stride}, {shift})")
        else:
            body += _call(f"make({bounds})")
    body += ["    call clear_flags()", *_call(_signature(name, arrays)), "    call print_flags()"]
    for array in arrays:
        body += [] if array.storage.is_view() else _call(f"show({array})")
    body += _call("show_pool()")

    yield f"subroutine {name}() bind(c)"
    yield f"  use {name}_module"
    yield f"  integer :: {', '.join(INTEGERS)}"
    # Saved variables need no code to set them up, and a volatile counter keeps the loop rolled.
    yield "  integer, volatile :: round"
    yield "  save"
    yield from tables
    yield from (f"  {_owner(array)}" for array in _passed(arrays))
    yield f"  do round = 1, {rounds}"
    yield from body
    yield "  end do"
    yield "end subroutine"

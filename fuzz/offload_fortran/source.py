"""The modules of a case, whose subroutine prints all its own arrays, and its entry point."""

from collections.abc import Iterator

from choices import Choices

from .statements import ALLOCATABLE, DUMMIES, POINTERS, Statements, indented


def source(choices: Choices, statements: Statements, body: list[str]) -> Iterator[str]:
    name, (near, far) = statements.name, statements.helpers
    yield from ["#if PART == 1", f"module {name}_far", "  integer, allocatable :: level(:)"]
    yield from ["contains", *indented(far), "end module", "#else"]
    yield from [f"module {name}_near", "  use support", f"  use {name}_far", "contains"]
    yield from indented([*near, *_callee(statements.arrays, body)])
    yield from ["end module", *_caller(choices, name, statements.can_log), "#endif"]


def _callee(arrays: list[str], body: list[str]) -> list[str]:
    heap = [array for array in arrays if array in (*ALLOCATABLE, *POINTERS, "level")]
    own = [array for array in arrays if array not in DUMMIES]
    lines = [
        "integer :: n, trips, x(:), y(:), work(n)",
        "integer, allocatable :: a(:), b(:), old(:)",
        "integer, pointer :: p(:), q(:), last(:)",
        "integer(8) :: total",
        "total = 0",
        *(f"allocate({array}(n))" for array in heap),
        *(f"call fill({array}, {seed})" for seed, array in enumerate(own)),
        *body,
        "print *, total",
        *(f"call show({array})" for array in own),
        *(f"deallocate({array})" for array in heap),
    ]
    return ["subroutine run(x, y, n, trips)", *indented(lines), "end subroutine"]


def _caller(choices: Choices, name: str, can_log: bool) -> list[str]:
    lengths = [choices.pick([67, 5, 300]), choices.weighted((4, 1500), (2, 1), (2, 0), (1, 2))]
    trips = [choices.pick([3, 4, 2]), choices.pick([2, 3, 1, 0])]
    calls = [f"call try(run, {n}, {count})" for n, count in zip(lengths, trips, strict=True)]
    lines = [f"use {name}_near", f"call set_info_flag({32 if can_log else 0})", *calls]
    return [f"subroutine {name}() bind(c)", *indented(lines), "end subroutine"]

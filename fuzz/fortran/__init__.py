"""Fortran subroutines with loops and array syntax, over every kind of array."""

from choices import Choices
from kind import DEAD_CODE, Kind, Settings

from .nests import Nests
from .source import callee, caller


def _case(choices: Choices, name: str) -> str:
    nests = Nests(choices)
    body = nests.nest() + (nests.nest() if choices.chance(0.1) else [])
    arrays = nests.arrays.all
    lines = [*callee(name, arrays, body), *caller(choices, name, arrays)]
    lines += [f"! {DEAD_CODE}"] * nests.overwrites
    return "".join(f"{line}\n" for line in lines)


def _settings(choices: Choices) -> Settings:
    # An integer could overflow, which Fortran leaves undefined.
    element = choices.weighted((4, "real(8)"), (3, "real(4)"), (1, "complex(8)"))
    flags = [f"-DELEMENT={element}"]
    # Unrolling takes much of the time, but may change which products are fused.
    flags += [] if choices.chance(0.6) else ["-fno-unroll-loops"]
    return Settings(flags + (["-march=native"] if choices.chance(0.8) else []))


KIND = Kind(
    name="fortran",
    suffix=".F90",
    cases_per_file=40,
    remarks="ferrite-loops",
    ran="optimized version ran",
    prelude='#include "arrays.F90"\n',
    case=_case,
    settings=_settings,
)

"""Counted loops in C with mostly independent iterations and rich bodies, for the vectorizer.

They have no undefined behaviour. Each subscript is made for the length of its array, each inner
loop has a cap, and an operation that could be undefined is unsigned or stands behind a test.
"""

from choices import Choices
from kind import DEAD_CODE, Kind, Settings
from nests.settings import choose_flags

from .caller import write_caller
from .kernel import write_kernel
from .program import Program


def _case(choices: Choices, name: str) -> str:
    program = Program(choices, name)
    kernel = write_kernel(program)
    return "\n".join([DEAD_CODE, *program.definitions, *kernel, *write_caller(program)]) + "\n"


def _settings(choices: Choices) -> Settings:
    flags = choose_flags(choices)
    disabled = ["-ferrite-disable=scops"]
    options = disabled if choices.chance(0.9) else []
    builds_default = choices.chance(0.25)
    # Unrolling takes much of the time, and removes the short inner loops.
    flags += ["-fno-unroll-loops"] if choices.chance(0.6) else []
    return Settings(flags, options, builds_default)


KIND = Kind(
    name="lanes",
    suffix=".c",
    cases_per_file=40,
    remarks="ferrite",
    ran="optimized version ran",
    prelude='#include "lanes.h"\n',
    case=_case,
    settings=_settings,
    remark_start="loop vectorized",
)

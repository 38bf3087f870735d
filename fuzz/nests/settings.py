"""The flags and options of one file."""

import platform
from functools import cache
from pathlib import Path

from choices import Choices
from kind import Settings

_FEATURES = ["fission", "fusion", "interchange", "tiling", "expansion", "kernels", "packing"]
_LEVEL_3 = {"avx2", "bmi1", "bmi2", "f16c", "fma", "movbe"}


@cache
def _targets() -> list[list[str]]:
    """Always three, so that a seed makes the same other choices on every host."""
    if platform.machine() != "x86_64":
        return [[], [], []]
    description = Path("/proc/cpuinfo")
    has_level_3 = description.exists() and set(description.read_text().split()) >= _LEVEL_3
    middle = "x86-64-v3" if has_level_3 else "x86-64"
    return [["-march=x86-64"], [f"-march={middle}"], ["-march=native"]]


def choose_flags(choices: Choices) -> list[str]:
    flags = [choices.weighted((2, "-O3"), (1, "-O2")), *choices.pick(_targets())]
    for flag, probability in [
        ("-g", 0.12),
        ("-fno-strict-aliasing", 0.15),
        ("-fwrapv", 0.12),
        ("-fno-math-errno", 0.4),
        ("-ffp-contract=off", 0.1),
        ("-ffp-contract=fast", 0.1),
    ]:
        if choices.chance(probability):
            flags.append(flag)
    return flags


def settings(choices: Choices) -> Settings:
    flags = choose_flags(choices)
    match choices.weighted((16, "none"), (1, "threads"), (2, "disable"), (1, "scalars")):
        case "threads":
            return Settings([*flags, "-fopenmp"], ["-ferrite-threads"])
        case "disable":
            return Settings(flags, [f"-ferrite-disable={choices.pick(_FEATURES)}"])
        case "scalars":
            return Settings(flags, ["-ferrite-read-only-scalars"])
    return Settings(flags)

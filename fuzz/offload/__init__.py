"""C functions that mix OpenMP transfers and kernels with the host's own work.

A new kind of statement is one function in `host`, `directives` or `control`, and a row of that
file's MAKERS. Each call runs twice: with every copy as early as it can be, and as late.
"""

import functools
import os
import subprocess
from pathlib import Path

from choices import Choices
from kind import Kind, Settings

from . import control, directives, host
from .frame import choose_frame
from .function import Function, Maker, Place
from .source import source

# What lockstep.h stands in for.
WRAPPED = ("pthread_create", "pthread_join", "pthread_cond_wait", "pthread_mutex_unlock")


def _case(choices: Choices, name: str) -> str:
    makers = host.MAKERS + directives.MAKERS + control.MAKERS
    function = Function(choices, choose_frame(choices, name), makers)
    # Most transfers copy nothing until something is present.
    opening: list[Maker] = [directives.enter_data]
    opening += [directives.attach] if choices.chance(0.4) else []
    before, after = [None] * choices.between(0, 2), [None] * choices.between(0, 7)
    for maker in [*before, *opening, *after, host.sweep]:
        function.add(function.body, Place(), maker)
    return source(function)


@functools.cache
def _triple() -> str:
    llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
    clang = Path(subprocess.check_output([llvm_config, "--bindir"], text=True).strip()) / "clang"
    return subprocess.check_output([clang, "-dumpmachine"], text=True).strip()


def _settings(choices: Choices) -> Settings:
    flags = ["-fopenmp", f"-fopenmp-targets={_triple()}"]
    flags += [f"-Wl,--wrap={name}" for name in WRAPPED]
    # The linker would otherwise read all of libLLVM, which libomptarget needs.
    flags += ["-Wl,--allow-shlib-undefined"]
    if choices.chance(0.2):
        flags += ["-fno-strict-aliasing"]
    if choices.chance(0.1):
        return Settings(flags)
    # These run after the pass or beside it, and take most of the time.
    flags += ["-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]
    return Settings(flags, ["-ferrite-disable=loops"])


KIND = Kind(
    name="offload",
    suffix=".c",
    cases_per_file=50,
    remarks="ferrite-transfers",
    ran="transfer issued",
    prelude='#include "offload.h"\n',
    case=_case,
    settings=_settings,
)

"""C functions that mix OpenMP transfers and kernels with the host's own work.

A new kind of statement is one function in `host`, `directives`, `kernels`, `sharing`, `unknown` or
`control`, and a row of that file's MAKERS. Each call runs twice: with every copy as early as it can
be, and as late. A quarter of the files require unified shared memory.
"""

import functools
import os
import subprocess
from pathlib import Path

from choices import Choices
from compare import INCLUDE
from kind import Kind, Settings

from . import control, directives, host, kernels, sharing, unknown
from .frame import Frame, choose_frame
from .function import Function, Maker, Place
from .helpers import PARTS
from .source import source

# What lockstep.h and offload.h stand in for.
WRAPPED = (
    "pthread_create",
    "pthread_join",
    "pthread_cond_wait",
    "pthread_mutex_unlock",
    "__tgt_target_kernel",
)


def _case(choices: Choices, name: str) -> str:
    frame = choose_frame(choices, name)
    function = (_first_port if choices.chance(0.6) else _with_directives)(choices, frame)
    return source(function)


def _with_directives(choices: Choices, frame: Frame) -> Function:
    makers = host.MAKERS + directives.MAKERS + kernels.MAKERS + control.MAKERS + sharing.MAKERS
    function = Function(choices, frame, makers + unknown.MAKERS)
    # Most transfers copy nothing until something is present.
    opening: list[Maker] = [directives.enter_data]
    opening += [directives.attach] if choices.chance(0.4) else []
    before, after = [None] * choices.between(0, 2), [None] * choices.between(0, 7)
    for maker in [*before, *opening, *after, host.sweep]:
        function.add(function.body, Place(), maker)
    return function


def _first_port(choices: Choices, frame: Frame) -> Function:
    """Mostly kernels that map their own arrays, in a loop and in a row."""
    makers = [
        *_scaled(kernels.MAKERS, 6),
        *_scaled(host.MAKERS, 0.5),
        (5, host.swap),
        (5, host.scalar),
        (4, host.listed),
        (4, host.helper_call),
        *unknown.MAKERS,
    ]
    makers += _scaled(directives.MAKERS, 0.08) + control.MAKERS + _scaled(sharing.MAKERS, 3)
    function = Function(choices, frame, makers, statements_per_block=5)
    opening: list[Maker] = choices.weighted(
        (6, []), (2, [directives.enter_data]), (1, [directives.attach])
    )
    before, after = [None] * choices.between(0, 2), [None] * choices.between(0, 4)
    opening += [sharing.with_guest] * 2 if frame.guest_turn else []
    for maker in [*opening, *before, _time_loop(choices, frame), kernels.kernel, *after]:
        function.add(function.body, Place(), maker)
    return function


def _time_loop(choices: Choices, frame: Frame) -> Maker:
    """It may have a data region inside, or around it."""
    step: list[Maker] = [kernels.kernel]
    step += [unknown.tick] if choices.chance(0.8 if frame.is_private else 0.1) else []
    if not choices.chance(0.4):
        return functools.partial(control.loop, opening=step)
    step += [directives.update] if choices.chance(0.4) else []
    region = choices.pick([directives.data_region, directives.enter_and_exit])
    outer, inner = choices.shuffled([control.loop, region])
    return functools.partial(outer, opening=[functools.partial(inner, opening=step)])


def _scaled(makers: list[tuple[float, Maker]], factor: float) -> list[tuple[float, Maker]]:
    return [(weight * factor, maker) for weight, maker in makers]


@functools.cache
def _triple() -> str:
    llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
    clang = Path(subprocess.check_output([llvm_config, "--bindir"], text=True).strip()) / "clang"
    return subprocess.check_output([clang, "-dumpmachine"], text=True).strip()


def host_device_flags() -> list[str]:
    # The linker would otherwise read all of libLLVM, which libomptarget needs.
    return ["-fopenmp", f"-fopenmp-targets={_triple()}", "-Wl,--allow-shlib-undefined"]


def _settings(choices: Choices) -> Settings:
    flags = ["-fexceptions", *host_device_flags(), *(f"-Wl,--wrap={name}" for name in WRAPPED)]
    if choices.chance(0.2):
        flags += ["-fno-strict-aliasing"]
    if choices.chance(0.25):
        flags += ["-DUNIFIED"]
    if choices.chance(0.4):
        flags += ["-DTHROWS"]
    parts = tuple(not choices.chance(0.25 if part else 0.05) for part in range(PARTS))
    # Most arrays are too small for the cost model, so that build finds less for its time.
    builds_default = choices.chance(0.25)
    if choices.chance(0.1):
        return Settings(flags, [], builds_default, parts)
    # These run after the pass or beside it, and take most of the time.
    flags += ["-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]
    return Settings(flags, ["-ferrite-disable=loops"], builds_default, parts)


KIND = Kind(
    name="offload",
    suffix=".c",
    cases_per_file=50,
    remarks="ferrite-transfers",
    ran=r": (transfer issued|array kept)",
    prelude='#include "offload.h"\n',
    case=_case,
    settings=_settings,
    host_support=(INCLUDE / "unknown.c",),
)

"""Fortran time loops that mix kernels, data regions and the host's work, on each kind of array."""

from choices import Choices
from compare import INCLUDE
from kind import Kind, Settings
from offload import host_device_flags
from toolchain import ROOT

from .source import source
from .statements import Statements


def _case(choices: Choices, name: str) -> str:
    statements = Statements(choices, name)
    body = statements.body()
    return "".join(f"{line}\n" for line in source(choices, statements, body))


def _settings(choices: Choices) -> Settings:
    # These passes run after Ferrite's, and take most of the time.
    flags = [*host_device_flags(), "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"]
    # flang 22 would duplicate a kernel with the loop around it, and the launch would crash.
    flags += ["-fno-version-loops-for-stride"]
    parts = (not choices.chance(0.05), not choices.chance(0.25))
    return Settings(flags, ["-ferrite-disable=loops"], choices.chance(0.25), parts)


KIND = Kind(
    name="offload_fortran",
    suffix=".F90",
    cases_per_file=25,
    remarks="ferrite-transfers",
    ran=r": (transfer issued|array kept)",
    prelude='#include "offload.F90"\n',
    case=_case,
    settings=_settings,
    host_support=(INCLUDE / "unknown.c",),
    device_support=(ROOT / "tests/transfers/residency/Inputs/flang-host-shim.c",),
)

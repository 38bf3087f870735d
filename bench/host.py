"""The processor, and the OpenBLAS kernels that suit it."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import process

# For each vector extension, widest first, the OpenBLAS cores that use it.
OPENBLAS_CORES = {
    "avx512vl": ("SkylakeX", "Cooperlake", "SapphireRapids"),
    "avx2": ("Haswell", "Zen"),
}


@dataclass(frozen=True)
class OpenBlas:
    environment: dict[str, str]
    description: str


def cpu_name() -> str:
    return _cpu_info("model name") or platform.machine()


def configure_openblas(program: Path) -> OpenBlas:
    """On a processor that it does not know, OpenBLAS picks narrow kernels: an unfair baseline."""
    environment = {"OPENBLAS_NUM_THREADS": "1"}
    picked = _openblas_core(program, environment)
    flags = _cpu_info("flags").split()
    widest = next((cores for flag, cores in OPENBLAS_CORES.items() if flag in flags), None)
    if widest is None or picked in widest or "OPENBLAS_CORETYPE" in os.environ:
        return OpenBlas(environment, f"one thread, core {picked}")

    environment["OPENBLAS_CORETYPE"] = widest[0]
    forced = _openblas_core(program, environment)
    return OpenBlas(environment, f"one thread, core {forced} (its own choice was {picked})")


def _openblas_core(program: Path, environment: dict[str, str]) -> str:
    output = process.run([program], 600, {**environment, "OPENBLAS_VERBOSE": "2"}).output
    core = re.search(r"^Core: (\w+)", output, re.MULTILINE)
    return core[1] if core else "unknown"


def _cpu_info(field: str) -> str:
    line = re.search(rf"^{field}\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return line[1] if line else ""

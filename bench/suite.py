"""What is measured: the kernels, the hazard programs and the ways to compile them."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
EVERYDAY = "everyday"
APPLICATIONS = "applications"
LANES = "lanes"
ALREADY_GOOD = "already good"
# A program in kernels/ names its group in a comment. Elsewhere, the folder decides.
KERNEL_GROUPS = ("products", "factorizations", "stencils", "others")
COMPUTE_BOUND_GROUPS = ("products", "factorizations")
FOLDER_GROUPS = {
    "everyday": EVERYDAY,
    "applications": APPLICATIONS,
    "lanes": LANES,
    "good": ALREADY_GOOD,
    "awkward": "awkward",
}
# Independent iterations around a body that -O3 leaves scalar.
OUTER_LOOP_GROUPS = (APPLICATIONS, LANES)
GROUPS = (*KERNEL_GROUPS, *FOLDER_GROUPS.values())
THREADS = 2
# Relative to the result's norm. Sums of thousands of floats, in any order, stay well within it.
BLAS_TOLERANCE = 1e-5
FORTRAN = ".F90"
COMPILERS = {".c": "clang", ".cpp": "clang++", FORTRAN: "flang"}


class Configuration(Enum):
    PLAIN = "plain"
    POLLY = "polly"
    POLLY_TUNED = "polly-tuned"
    FERRITE = "ferrite"
    OPENBLAS = "openblas"
    ISPC = "ispc"
    BY_HAND = "by-hand"
    POLLY_PARALLEL = "polly-parallel"
    FERRITE_THREADS = "ferrite-threads"

    @property
    def title(self) -> str:
        return {
            Configuration.PLAIN: "-O3",
            Configuration.POLLY: "Polly",
            Configuration.POLLY_TUNED: "Polly tuned",
            Configuration.FERRITE: "Ferrite",
            Configuration.OPENBLAS: "OpenBLAS",
            Configuration.ISPC: "ISPC",
            Configuration.BY_HAND: "By hand",
            Configuration.POLLY_PARALLEL: "Polly parallel",
            Configuration.FERRITE_THREADS: "Ferrite threads",
        }[self]

    def compile_flags(self, plugin: Path) -> list[str]:
        polly = ["-mllvm", "-polly"]
        tuning = ["-mllvm", "-polly-vectorizer=stripmine"]
        tuning += ["-mllvm", "-polly-invariant-load-hoisting"]
        parallel = ["-mllvm", "-polly-parallel", "-mllvm", "-polly-omp-backend=LLVM"]
        ferrite = [f"-fpass-plugin={plugin}"]
        return {
            Configuration.PLAIN: [],
            Configuration.POLLY: polly,
            Configuration.POLLY_TUNED: polly + tuning,
            Configuration.FERRITE: ferrite,
            Configuration.OPENBLAS: ["-DUSE_BLAS"],
            Configuration.ISPC: [],
            Configuration.BY_HAND: ["-DBY_HAND"],
            Configuration.POLLY_PARALLEL: polly + parallel,
            Configuration.FERRITE_THREADS: [*ferrite, "-mllvm", "-ferrite-threads"],
        }[self]

    def link_flags(self, llvm_libdir: Path) -> list[str]:
        if self.uses_threads:
            return ["-fopenmp", f"-Wl,-rpath,{llvm_libdir}", "-lm"]
        return ["-lopenblas", "-lm"] if self is Configuration.OPENBLAS else ["-lm"]

    @property
    def environment(self) -> dict[str, str]:
        return {"OMP_NUM_THREADS": str(THREADS)} if self.uses_threads else {}

    @property
    def uses_threads(self) -> bool:
        return self in (Configuration.POLLY_PARALLEL, Configuration.FERRITE_THREADS)

    @property
    def uses_polly(self) -> bool:
        return self in (*POLLYS, Configuration.POLLY_PARALLEL)

    @property
    def uses_plugin(self) -> bool:
        return self in (Configuration.FERRITE, Configuration.FERRITE_THREADS)


# The settings for one thread. Ferrite is compared with the better one.
POLLYS = (Configuration.POLLY, Configuration.POLLY_TUNED)
# These run other code than the kernel as it is written.
REWRITES = (Configuration.OPENBLAS, Configuration.ISPC, Configuration.BY_HAND)


@dataclass(frozen=True)
class Kernel:
    source: Path
    group: str
    has_blas_version: bool
    has_version_by_hand: bool

    @staticmethod
    def read(source: Path) -> "Kernel":
        text = source.read_text()
        versions = ("TIME_OR_BLAS" in text, "BY_HAND" in text)
        if source.parent.name in FOLDER_GROUPS:
            return Kernel(source, FOLDER_GROUPS[source.parent.name], *versions)
        group = re.search(r"^// Group: (\w+)$", text, re.MULTILINE)
        if not group or group[1] not in KERNEL_GROUPS:
            raise SystemExit(f"{source} needs a line `// Group: <{'|'.join(KERNEL_GROUPS)}>`")
        return Kernel(source, group[1], *versions)

    @property
    def name(self) -> str:
        return self.source.stem

    @property
    def ispc_port(self) -> Path:
        return BENCH / "ispc" / f"{self.name}.ispc"

    def main_source(self, configuration: Configuration) -> Path:
        """Beside each ISPC port is a wrapper, which includes the original and times the port."""
        if configuration is Configuration.ISPC:
            return self.ispc_port.with_suffix(self.source.suffix)
        return self.source

    def tolerance(self, configuration: Configuration) -> float:
        """How far the result may be from that of -O3, relative to its norm. 0 is the same bits."""
        if configuration is Configuration.ISPC:
            line = re.search(r"^// Tolerance: (\S+)$", self.ispc_port.read_text(), re.MULTILINE)
            return float(line[1]) if line else 0
        return BLAS_TOLERANCE if configuration is Configuration.OPENBLAS else 0

    def supports(self, configuration: Configuration) -> bool:
        if configuration.uses_threads:
            return self.group in KERNEL_GROUPS
        return {
            Configuration.OPENBLAS: self.has_blas_version,
            Configuration.ISPC: self.ispc_port.exists(),
            Configuration.BY_HAND: self.has_version_by_hand,
        }.get(configuration, True)


def find_kernels(filters: list[str]) -> list[Kernel]:
    folders = [BENCH / name for name in ("kernels", *FOLDER_GROUPS)]
    kernels = [Kernel.read(path) for folder in folders for path in _find_sources(folder, filters)]
    return sorted(kernels, key=lambda kernel: (GROUPS.index(kernel.group), kernel.name))


def find_hazards(filters: list[str]) -> list[Path]:
    return _find_sources(ROOT / "tests" / "hazards", filters)


def find_offload_programs(filters: list[str]) -> list[Path]:
    return _find_sources(BENCH / "offload", filters)


def find_ports(filters: list[str]) -> list[Path]:
    return _find_sources(BENCH / "ports", filters)


def find_struct_programs(filters: list[str]) -> list[Path]:
    return _find_sources(BENCH / "constants", filters)


def find_shape_programs(filters: list[str]) -> list[Path]:
    sources = _find_sources(BENCH / "shapes" / "programs", [])
    return [path for path in sources if is_chosen(f"shapes/programs/{path.stem}", filters)]


def _find_sources(directory: Path, filters: list[str]) -> list[Path]:
    sources = sorted(path for path in directory.glob("*") if path.suffix in COMPILERS)
    return [path for path in sources if is_chosen(f"{directory.name}/{path.stem}", filters)]


def is_chosen(name: str, filters: list[str]) -> bool:
    return not filters or any(text in name for text in filters)

"""What is measured: the kernels, the hazard programs and the ways to compile them."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
EVERYDAY = "everyday"
ALREADY_GOOD = "already good"
# A program in kernels/ names its group in a comment. Elsewhere, the folder decides.
KERNEL_GROUPS = ("products", "factorizations", "stencils", "others")
FOLDER_GROUPS = {"everyday": EVERYDAY, "good": ALREADY_GOOD}
GROUPS = (*KERNEL_GROUPS, *FOLDER_GROUPS.values())
FORTRAN = ".F90"
COMPILERS = {".c": "clang", ".cpp": "clang++", FORTRAN: "flang"}


class Configuration(Enum):
    PLAIN = "plain"
    POLLY = "polly"
    POLLY_TUNED = "polly-tuned"
    FERRITE = "ferrite"
    OPENBLAS = "openblas"

    @property
    def title(self) -> str:
        return {
            Configuration.PLAIN: "-O3",
            Configuration.POLLY: "Polly",
            Configuration.POLLY_TUNED: "Polly tuned",
            Configuration.FERRITE: "Ferrite",
            Configuration.OPENBLAS: "OpenBLAS",
        }[self]

    def compile_flags(self, plugin: Path) -> list[str]:
        polly = ["-mllvm", "-polly"]
        tuning = ["-mllvm", "-polly-vectorizer=stripmine"]
        tuning += ["-mllvm", "-polly-invariant-load-hoisting"]
        return {
            Configuration.PLAIN: [],
            Configuration.POLLY: polly,
            Configuration.POLLY_TUNED: polly + tuning,
            Configuration.FERRITE: [f"-fpass-plugin={plugin}"],
            Configuration.OPENBLAS: ["-DUSE_BLAS"],
        }[self]

    @property
    def libraries(self) -> list[str]:
        return ["-lopenblas", "-lm"] if self is Configuration.OPENBLAS else ["-lm"]


POLLYS = (Configuration.POLLY, Configuration.POLLY_TUNED)


@dataclass(frozen=True)
class Kernel:
    source: Path
    group: str
    has_blas_version: bool

    @staticmethod
    def read(source: Path) -> "Kernel":
        text = source.read_text()
        has_blas_version = "TIME_OR_BLAS" in text
        if source.parent.name in FOLDER_GROUPS:
            return Kernel(source, FOLDER_GROUPS[source.parent.name], has_blas_version)
        group = re.search(r"^// Group: (\w+)$", text, re.MULTILINE)
        if not group or group[1] not in KERNEL_GROUPS:
            raise SystemExit(f"{source} needs a line `// Group: <{'|'.join(KERNEL_GROUPS)}>`")
        return Kernel(source, group[1], has_blas_version)

    @property
    def name(self) -> str:
        return self.source.stem

    def supports(self, configuration: Configuration) -> bool:
        return self.has_blas_version or configuration is not Configuration.OPENBLAS


def find_kernels(filters: list[str]) -> list[Kernel]:
    folders = [BENCH / name for name in ("kernels", *FOLDER_GROUPS)]
    kernels = [Kernel.read(path) for folder in folders for path in _find_sources(folder, filters)]
    return sorted(kernels, key=lambda kernel: (GROUPS.index(kernel.group), kernel.name))


def find_hazards(filters: list[str]) -> list[Path]:
    return _find_sources(ROOT / "tests" / "hazards", filters)


def find_offload_programs(filters: list[str]) -> list[Path]:
    return _find_sources(BENCH / "offload", filters)


def find_struct_programs(filters: list[str]) -> list[Path]:
    return _find_sources(BENCH / "constants", filters)


def _find_sources(directory: Path, filters: list[str]) -> list[Path]:
    sources = sorted(path for path in directory.glob("*") if path.suffix in COMPILERS)
    return [
        path
        for path in sources
        if not filters or any(text in f"{directory.name}/{path.stem}" for text in filters)
    ]

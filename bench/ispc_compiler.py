"""Finds the ISPC compiler, which is optional, and compiles the ports in bench/ispc."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import process

LIMIT_SECONDS = 120
# For each vector extension, widest first: clang's macro, and how ISPC's targets begin.
INSTRUCTION_SETS = {"__AVX512VL__": "avx512skx", "__AVX2__": "avx2"}
FLAGS = ["-O3", "--pic", "--math-lib=system", "--wno-perf"]


class UnavailableError(Exception):
    """Says why ISPC is left out."""


@dataclass(frozen=True)
class Ispc:
    executable: str
    instruction_set: str

    @staticmethod
    def find(clang: Path, clang_flags: list[str]) -> "Ispc":
        """ISPC gets the instruction set that clang has with these flags."""
        chosen = os.environ.get("ISPC")
        executable = shutil.which(chosen or "ispc")
        if not executable and chosen:
            raise SystemExit(f"ISPC is set to {chosen}, which is not a program")
        if not executable:
            raise UnavailableError("put ispc on PATH, or name it in $ISPC")

        command: list[str | Path] = [clang, *clang_flags, "-dM", "-E", "-xc", os.devnull]
        macros = process.run(command, LIMIT_SECONDS).output.split()
        for macro, instruction_set in INSTRUCTION_SETS.items():
            if macro in macros:
                return Ispc(executable, instruction_set)
        raise UnavailableError("the ports need AVX2 or AVX-512")

    def describe(self) -> str:
        banner = process.run([self.executable, "--version"], LIMIT_SECONDS).output
        version = re.search(r"\d+\.\d+\.\w+", banner)
        return f"version {version[0] if version else 'unknown'}, for {self.instruction_set}"

    def compile(self, source: Path, output: Path) -> None:
        """Each port names the target that suits it, for each instruction set."""
        pattern = rf"^// Targets:.* ({self.instruction_set}-\w+)"
        target = re.search(pattern, source.read_text(), re.MULTILINE)
        if not target:
            raise SystemExit(f"{source} needs a line `// Targets: {self.instruction_set}-<width>`")
        process.run(
            [self.executable, *FLAGS, f"--target={target[1]}", source, "-o", output], LIMIT_SECONDS
        )

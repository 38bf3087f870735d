"""Looks for crashes, hangs and invalid IR in the programs of csmith and llvm-stress."""

import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from choices import Choices
from tally import Failure, Tally, save_failure
from toolchain import Finished, Toolchain, run

# Writes a seed's IR to the file input.ll in the folder.
Source = Callable[[Toolchain, int, Path], None]


def _must(finished: Finished) -> None:
    if finished.status != 0:
        raise SystemExit(f"{finished.command}: {finished.ending}\n{finished.stderr}")


def csmith(toolchain: Toolchain, seed: int, folder: Path) -> None:
    if not (path := shutil.which("csmith")):
        raise SystemExit("csmith was not found; `make fuzz` installs it")
    choices = Choices(str(seed))
    options = ["--max-funcs", str(choices.between(1, 3)), "--max-expr-complexity", "4"]
    # Most programs that have these offer no SCoP.
    rare = ["volatiles", "jumps", "pointers", "safe-math"]
    options += [f"--no-{feature}" for feature in rare if choices.chance(0.7)]
    _must(run([path, "--seed", str(seed), *options, "--output", "input.c"], folder))
    include = Path(path).resolve().parent.parent / "include" / "csmith"
    # External variables and functions keep the loops from being folded away.
    flags = ["-O3", "-march=native", "-w", f"-I{include}", "-Dstatic="]
    flags += ["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]
    _must(run([toolchain.bindir / "clang", *flags, "input.c", "-o", "input.ll"], folder))


def llvm_stress(toolchain: Toolchain, seed: int, folder: Path) -> None:
    size = Choices(str(seed)).between(30, 300)
    stress = toolchain.bindir / "llvm-stress"
    _must(run([stress, f"-seed={seed}", f"-size={size}", "-o", "input.ll"], folder))


@dataclass(frozen=True)
class Stress:
    name: str
    source: Source
    pipelines: list[str]
    toolchain: Toolchain
    failures: Path
    shrinks: bool
    cases_per_file: int = 1

    def test(self, seed: int, count: int, folder: Path) -> Tally:
        self.source(self.toolchain, seed, folder)
        tally = Tally(count)
        tally.shares["transformed when forced"] = 0
        for pipeline in self.pipelines:
            finished = run([*self._opt(pipeline), "input.ll"], folder)
            tally.shares["transformed when forced"] |= "remark:" in finished.stderr
            if finished.fault:
                tally.failures.append(self._narrow(seed, pipeline, finished, folder))
                break
        return tally

    def _opt(self, pipeline: str) -> list[str]:
        """opt verifies its result."""
        plugin = [f"-load-pass-plugin={self.toolchain.plugin}", "-ferrite-force"]
        plugin += self.toolchain.options
        output = ["-pass-remarks=ferrite", "-disable-output"]
        return [str(self.toolchain.bindir / "opt"), *plugin, f"-passes={pipeline}", *output]

    def _narrow(self, seed: int, pipeline: str, finished: Finished, folder: Path) -> Failure:
        if self.shrinks and finished.status is not None:
            opt = f'{shlex.join(self._opt(pipeline))} "$1"'
            is_crash = f"{opt}; [ $? -ne 0 ]"
            check = is_crash if finished.status else f"{opt} 2>&1 | grep -q 'internal error'"
            script = folder / "fails"
            script.write_text(f"#!/bin/sh\n{check}\n")
            script.chmod(0o755)
            reduce = self.toolchain.bindir / "llvm-reduce"
            run([reduce, f"--test={script}", "--in-place", "input.ll"], folder)
        name, source = f"{self.name}_{seed}.ll", (folder / "input.ll").read_text()
        details = f"{finished.command}\n{finished.stderr}"
        return save_failure(self.failures, name, source, str(finished.fault), details)

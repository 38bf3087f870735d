"""Measures offload programs on the host device: blocking, with Ferrite, and overlapped by hand."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import process
from measure import COMPILE_LIMIT_SECONDS, RUN_LIMIT_SECONDS, Compiler
from report import ABSENT, print_table

BLOCKING, FERRITE, BY_HAND = "Blocking", "Ferrite", "By hand"
BINDINGS = ("false", "true")
PROBE_LENGTH = 4_000_000
# A program without a version by hand has transfers that are too small to overlap.
SMALL_WORK_LENGTH = 8


@dataclass
class Version:
    executable: Path
    seconds: dict[str, float] = field(default_factory=dict)
    hashes: set[str] = field(default_factory=set)

    def time(self, length: int, binding: str = "false") -> tuple[float, str]:
        command: list[str | Path] = [self.executable, str(length)]
        output = process.run(command, RUN_LIMIT_SECONDS, {"OMP_PROC_BIND": binding}).output
        seconds, digest = output.split()[-2:]
        return float(seconds), digest

    def record(self, length: int, binding: str) -> None:
        seconds, digest = self.time(length, binding)
        self.seconds[binding] = min(seconds, self.seconds.get(binding, seconds))
        self.hashes.add(digest)

    def copied_bytes(self, length: int) -> int:
        command: list[str | Path] = [self.executable, str(length)]
        log = process.run(command, RUN_LIMIT_SECONDS, {"LIBOMPTARGET_INFO": "32"}).output
        return sum(map(int, re.findall(r"Copying data from .*Size=(\d+)", log)))


def run(compiler: Compiler, sources: list[Path], rounds: int) -> list[str]:
    """Prints the table, and returns what went wrong."""
    lines, problems = [], []
    for source in sources:
        versions = build(compiler, source, has_version_by_hand="BY_HAND" in source.read_text())
        length = _balanced_length(versions[BLOCKING]) if BY_HAND in versions else SMALL_WORK_LENGTH
        for _ in range(rounds):
            for binding in BINDINGS:
                for version in versions.values():
                    version.record(length, binding)
        copied = [versions[name].copied_bytes(length) for name in (BLOCKING, FERRITE)]
        lines += [_line(source.stem, binding, versions, copied) for binding in BINDINGS]
        if len(set().union(*(version.hashes for version in versions.values()))) != 1:
            problems.append(f"{source.stem}: the results differ")
        if not 0 < copied[1] <= copied[0]:
            problems.append(f"{source.stem}: copies {copied[1]} bytes, and without {copied[0]}")

    header = ["Program", "OMP_PROC_BIND", BLOCKING, FERRITE, BY_HAND]
    print_table("Transfers (ms)", [*header, "/ blocking", "/ by hand", "Bytes / blocking"], lines)
    print("\nA ratio is Ferrite's figure over the other: below 1, Ferrite is better.")
    return problems


def build(compiler: Compiler, source: Path, has_version_by_hand: bool) -> dict[str, Version]:
    triple = process.run([compiler.clang, "-dumpmachine"], COMPILE_LIMIT_SECONDS).output.strip()
    common = ["-O2", "-D_GNU_SOURCE", "-fopenmp", f"-fopenmp-targets={triple}", "-lm"]
    common += ["--driver-mode=g++"] if source.suffix == ".cpp" else []
    variants = {BLOCKING: [], FERRITE: [f"-fpass-plugin={compiler.plugin}"]}
    if has_version_by_hand:
        variants[BY_HAND] = ["-DBY_HAND"]
    versions = {}
    for name, flags in variants.items():
        executable = compiler.out / f"{source.stem}.{name.lower().replace(' ', '-')}"
        command: list[str | Path] = [compiler.clang, source, *common, *flags, "-o", executable]
        process.run([*command, f"-Wl,-rpath,{compiler.libdir}"], COMPILE_LIMIT_SECONDS)
        versions[name] = Version(executable)
    return versions


def _balanced_length(blocking: Version) -> int:
    """The length of host work that takes as long as the copy, on this machine."""
    copy, both = (min(blocking.time(length)[0] for _ in range(3)) for length in (0, PROBE_LENGTH))
    return round(PROBE_LENGTH * copy / max(both - copy, copy / 10))


def _line(name: str, binding: str, versions: dict[str, Version], copied: list[int]) -> list[str]:
    times = [
        versions[v].seconds[binding] if v in versions else 0 for v in (BLOCKING, FERRITE, BY_HAND)
    ]
    ratios = [f"{times[1] / other:.2f}" if other else ABSENT for other in (times[0], times[2])]
    cells = [f"{seconds * 1000:.1f}" if seconds else ABSENT for seconds in times]
    return [name, binding, *cells, *ratios, f"{copied[1] / max(copied[0], 1):.2f}"]

"""The benchmark of shapes: random ones, programs that have an awkward one, and small products."""

import re
from pathlib import Path

import host
import process
import shape_chart
import shape_sweep
from chart import TIMES
from measure import RUN_LIMIT_SECONDS, Compiler
from suite import BENCH, find_shape_programs, is_chosen

SWEEP, BLAS = "shapes/sweep", "shapes/blas"


def is_wanted(filters: list[str]) -> bool:
    parts = (is_chosen(name, filters) for name in (SWEEP, BLAS))
    return any(parts) or bool(find_shape_programs(filters))


def run(compiler: Compiler, filters: list[str], rounds: int, seed: int, count: int) -> list[str]:
    """Returns the problems."""
    problems = []
    if sources := find_shape_programs(filters):
        print("\n| Program | Plain (s) | Over plain |\n|---|--:|--:|")
        problems += [each for source in sources for each in _time(compiler, source, rounds)]
    if is_chosen(BLAS, filters):
        _compare_with_blas(compiler)
    if is_chosen(SWEEP, filters):
        cases = shape_sweep.sweep(compiler, seed, count, rounds)
        problems += shape_sweep.report(cases)
        path = compiler.out / "shapes.svg"
        path.write_text(shape_chart.draw(cases), encoding="utf-8")
        print(f"The chart of shapes is in {path}.")
    return problems


def _build(compiler: Compiler, source: Path, flags: list[str], library: str, kind: str) -> Path:
    name = f"{source.stem}.{kind}"
    compiler.compile(source, flags, name)
    compiler.link([name], [library], compiler.out / name, source.suffix)
    return compiler.out / name


def _time(compiler: Compiler, source: Path, rounds: int) -> list[str]:
    """The program prints a hash and its kernel's seconds, each on a line."""
    line = re.search(r"FLAGS: (.*)", source.read_text())
    flags = line[1].split() if line else []
    builds = {"plain": flags, "ferrite": [*flags, f"-fpass-plugin={compiler.plugin}"]}
    programs = {kind: _build(compiler, source, own, "-lm", kind) for kind, own in builds.items()}
    seconds: dict[str, list[float]] = {kind: [] for kind in builds}
    hashes = set()
    for _ in range(rounds):
        for kind, program in programs.items():
            words = process.run([program], RUN_LIMIT_SECONDS).output.split()
            seconds[kind] += [float(word) for word in words if "." in word]
            hashes.add(tuple(word for word in words if "." not in word))
    plain, ferrite = min(seconds["plain"]), min(seconds["ferrite"])
    print(f"| {source.stem} | {plain:.3f} | {plain / ferrite:.2f}{TIMES} |")
    return [f"{source.stem}: the result differs"] if len(hashes) > 1 else []


def _compare_with_blas(compiler: Compiler) -> None:
    source, flags = BENCH / "shapes" / "small-blas.c", [f"-fpass-plugin={compiler.plugin}"]
    program = _build(compiler, source, flags, "-lopenblas", "ferrite")
    openblas = host.configure_openblas(program)
    print(f"\nOpenBLAS: {openblas.description}.")
    print("\n| Routine | Size | Ferrite (ns) | Of OpenBLAS's speed |\n|---|--:|--:|--:|")
    for line in process.run([program], RUN_LIMIT_SECONDS, openblas.environment).output.splitlines():
        name, size, own, library = line.split()
        print(f"| {name} | {size} | {float(own):,.0f} | {float(library) / float(own):.0%} |")

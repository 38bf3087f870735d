"""Measures what the plugin costs the compiler: at worst, as functions grow, and when it is idle."""

import sys
from dataclasses import dataclass

import process
from measure import COMPILE_LIMIT_SECONDS, Compiler
from report import print_table
from suite import ROOT

GENERATOR = ROOT / "tests" / "support" / "costly.py"
OFFLOAD = ["-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"]

# Each is a program of the generator, in sizes just within and past the limit that it meets.
COSTLY_NESTS = {
    "arrays": (25, 60),
    "kernels": (6, 8, 60),
    "sums": (8, 30),
    "byte_kernels": (2, 4),
    "loads": (16, 60),
    "tangle": (0, 3),
    "fields": (20, 200),
    "chain": (5000,),
}
GROWING = {"nests": [], "adjacent": [], "transfers": OFFLOAD, "stream": OFFLOAD}
GROWTH_SIZES = (10, 100)
IDLE_SIZES = (0, 10, 30)
# A difference of 2% needs many rounds.
IDLE_ROUNDS_FACTOR = 10


@dataclass(frozen=True)
class Cost:
    plain_seconds: float
    seconds: float
    peak_mib: float
    is_same_object: bool


def run(compiler: Compiler, rounds: int) -> None:
    _print_costly_nests(compiler, rounds)
    _print_growth(compiler, rounds)
    _print_idle(compiler, rounds * IDLE_ROUNDS_FACTOR)


def _measure(compiler: Compiler, name: str, size: int, flags: list[str], rounds: int) -> Cost:
    source = compiler.out / f"costly-{name}-{size}.c"
    generate = [sys.executable, str(GENERATOR), name, str(size)]
    source.write_text(process.run(generate, COMPILE_LIMIT_SECONDS).output)
    variants = {"costly-plain": flags, "costly": [*flags, f"-fpass-plugin={compiler.plugin}"]}
    runs = [
        [compiler.compile(source, own, output) for output, own in variants.items()]
        for _ in range(rounds)
    ]
    plain, seconds = (min(each[side].cpu_seconds for each in runs) for side in (0, 1))
    objects = {(compiler.out / f"{output}.o").read_bytes() for output in variants}
    return Cost(plain, seconds, max(each[1].peak_mib for each in runs), len(objects) == 1)


def _print_costly_nests(compiler: Compiler, rounds: int) -> None:
    lines = []
    for name, sizes in COSTLY_NESTS.items():
        for size in sizes:
            cost = _measure(compiler, name, size, [], rounds)
            times = [f"{seconds:.2f}" for seconds in (cost.plain_seconds, cost.seconds)]
            lines.append([f"{name} {size}", *times, f"{cost.peak_mib:.0f}"])
    header = ["Program", "-O3 (s)", "Ferrite (s)", "Memory (MiB)"]
    print_table("Compilation: one costly nest", header, lines)


def _print_growth(compiler: Compiler, rounds: int) -> None:
    lines = []
    for name, flags in GROWING.items():
        costs = [_measure(compiler, name, size, flags, rounds) for size in GROWTH_SIZES]
        added = [
            (cost.seconds - cost.plain_seconds) / size
            for cost, size in zip(costs, GROWTH_SIZES, strict=True)
        ]
        lines.append([name, *(f"{each * 1e3:.1f}" for each in added), f"{costs[-1].peak_mib:.0f}"])
    header = ["Program", *(f"Of {size} (ms)" for size in GROWTH_SIZES), "Memory (MiB)"]
    print_table("Compilation: the time added for each nest or transfer", header, lines)


def _print_idle(compiler: Compiler, rounds: int) -> None:
    lines = []
    for size in IDLE_SIZES:
        cost = _measure(compiler, "refused", size, [], rounds)
        times = [f"{seconds * 1e3:.1f}" for seconds in (cost.plain_seconds, cost.seconds)]
        slower = f"{cost.seconds / cost.plain_seconds - 1:.1%}"
        lines.append([f"refused {size}", *times, slower, "yes" if cost.is_same_object else "no"])
    header = ["Program", "-O3 (ms)", "Ferrite (ms)", "Slower", "Same object"]
    print_table("Compilation: files where nothing is done", header, lines)

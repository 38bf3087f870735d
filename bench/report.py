"""Prints the measurements as Markdown tables."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from statistics import geometric_mean

from measure import HazardCompilation, Program, Row, by_kernel, speed_up
from process import CommandError, Finished
from suite import (
    ALREADY_GOOD,
    COMPUTE_BOUND_GROUPS,
    EVERYDAY,
    GROUPS,
    KERNEL_GROUPS,
    POLLYS,
    REWRITES,
    THREADS,
    Configuration,
    Kernel,
)

SLOWEST_HAZARDS_SHOWN = 5
CLEAR_GAIN = 1.5
ABSENT = "-"
BASELINES = {
    "vs -O3": (Configuration.PLAIN,),
    "vs better Polly": POLLYS,
    "vs OpenBLAS": (Configuration.OPENBLAS,),
    "vs ISPC": (Configuration.ISPC,),
    "vs by hand": (Configuration.BY_HAND,),
}
THREAD_BASELINES = {
    "vs one thread": (Configuration.FERRITE,),
    "vs Polly parallel": (Configuration.POLLY_PARALLEL,),
}
# The groups that get one geomean together, after the last of them.
KERNEL_TOTAL = ("all kernels", KERNEL_GROUPS)
THREAD_TOTAL = ("compute-bound kernels", COMPUTE_BOUND_GROUPS)


def print_kernel_tables(programs: list[Program]) -> None:
    rows = by_kernel(program for program in programs if not program.configuration.uses_threads)
    columns = _columns(rows)
    compilers = [c for c in columns if c not in REWRITES]

    _print_run_times("Run time (ms)", rows, Configuration.FERRITE, BASELINES, KERNEL_TOTAL)
    if Configuration.FERRITE in columns and Configuration.PLAIN in columns:
        _print_group_summaries(rows)
    _print_compilations("Compile time (CPU s)", rows, compilers, lambda c: f"{c.cpu_seconds:.2f}")
    _print_program_memory(rows, columns)
    _print_compilations(
        "Peak memory of the compiler (MiB)", rows, compilers, lambda c: f"{c.peak_mib:.0f}"
    )


def print_thread_table(programs: list[Program]) -> None:
    kernels = {program.kernel for program in programs if program.configuration.uses_threads}
    if not kernels:
        return
    rows = by_kernel(
        program
        for program in programs
        if program.kernel in kernels
        and (program.configuration.uses_threads or program.configuration is Configuration.FERRITE)
    )
    title = f"Run time on {THREADS} threads (ms)"
    _print_run_times(title, rows, Configuration.FERRITE_THREADS, THREAD_BASELINES, THREAD_TOTAL)
    if (cores := len(os.sched_getaffinity(0))) < THREADS:
        print(f"\nThese times say little: the {THREADS} threads had only {cores} core to run on.")


def print_hazard_table(hazards: list[HazardCompilation]) -> None:
    def seconds(hazard: HazardCompilation) -> float:
        return hazard.outcome.cpu_seconds if isinstance(hazard.outcome, Finished) else math.inf

    def cell(hazard: HazardCompilation) -> str:
        failed = hazard.outcome if isinstance(hazard.outcome, CommandError) else None
        return failed.summary if failed else f"{seconds(hazard):.2f}"

    cells = {(hazard.name, hazard.forced): cell(hazard) for hazard in hazards}
    names = dict.fromkeys(hazard.name for hazard in sorted(hazards, key=seconds, reverse=True))
    print_table(
        "Slowest hazard programs to compile (CPU s)",
        ["Program", "Ferrite", "Ferrite, forced"],
        [[name, cells[name, False], cells[name, True]] for name in names][:SLOWEST_HAZARDS_SHOWN],
    )


def _print_run_times(
    title: str,
    rows: dict[Kernel, Row],
    own: Configuration,
    baselines: Mapping[str, Sequence[Configuration]],
    total: tuple[str, Sequence[str]],
) -> None:
    """Lists the times, and the gain of `own` over each baseline that was measured."""
    columns = _columns(rows)
    baselines = {
        name: rivals
        for name, rivals in baselines.items()
        if own in columns and any(rival in columns for rival in rivals)
    }

    def ratios(members: list[Row]) -> list[str]:
        return [_mean_speed_up(members, own, rivals) for rivals in baselines.values()]

    def means(label: str, groups: Sequence[str]) -> list[list[str]]:
        members = [row for kernel, row in rows.items() if kernel.group in groups]
        line = [f"**geomean, {label}**", *("" for _ in columns), *ratios(members)]
        return [line] if members and baselines else []

    total_label, total_groups = total
    lines = []
    for group in GROUPS:
        lines += [
            [kernel.name, *(_run_time(row.get(column)) for column in columns), *ratios([row])]
            for kernel, row in rows.items()
            if kernel.group == group
        ]
        lines += means(group, [group])
        if group == total_groups[-1]:
            lines += means(total_label, total_groups)

    print_table(title, [*_header(columns), *baselines], lines)
    if baselines:
        print(f"\nA ratio is the other time over that of {own.title}, which is faster above 1.")
        print("A geomean covers the programs that have that ratio.")
    if any(program.differs for row in rows.values() for program in row.values()):
        print("\n(!) The result differs from that of -O3.")


def _print_group_summaries(rows: dict[Kernel, Row]) -> None:
    def gains(group: str) -> dict[str, float | None]:
        members = {kernel.name: row for kernel, row in rows.items() if kernel.group == group}
        return {
            name: speed_up(row, Configuration.FERRITE, [Configuration.PLAIN])
            for name, row in members.items()
        }

    if everyday := gains(EVERYDAY):
        fast = sum(gain is not None and gain >= CLEAR_GAIN for gain in everyday.values())
        print(
            f"\nEveryday programs at least {CLEAR_GAIN}x faster than -O3:",
            f"{fast} of {len(everyday)} ({fast / len(everyday):.0%}).",
        )
    if good := [(gain, name) for name, gain in gains(ALREADY_GOOD).items() if gain]:
        gain, name = min(good)
        print(f"\nWorst ratio to -O3 of a program that is already good: {gain:.3f}x ({name}).")


def _run_time(program: Program | None) -> str:
    if program is None or program.seconds is None:
        return _excuse(program)
    milliseconds = program.seconds * 1000
    decimals = 3 if milliseconds < 10 else 1
    return f"{'(!) ' * program.differs}{milliseconds:.{decimals}f}"


def _mean_speed_up(rows: list[Row], own: Configuration, rivals: Sequence[Configuration]) -> str:
    """The gain over the fastest rival, on the rows that have both times."""
    ratios = [ratio for row in rows if (ratio := speed_up(row, own, rivals))]
    return f"{geometric_mean(ratios):.2f}x" if ratios else ABSENT


def _print_compilations(
    title: str,
    rows: dict[Kernel, Row],
    columns: Sequence[Configuration],
    figure: Callable[[Finished], str],
) -> None:
    def cell(program: Program) -> str:
        return figure(program.compilation) if program.compilation else _excuse(program)

    lines = [[kernel.name, *(cell(row[c]) for c in columns)] for kernel, row in rows.items()]
    print_table(title, _header(columns), lines)


def _print_program_memory(rows: dict[Kernel, Row], columns: Sequence[Configuration]) -> None:
    def cell(program: Program | None) -> str:
        return f"{program.peak_mib:.1f}" if program and program.peak_mib else _excuse(program)

    def excess(row: Row) -> str:
        ferrite, plain = row[Configuration.FERRITE].peak_mib, row[Configuration.PLAIN].peak_mib
        return f"{ferrite - plain:+.1f}" if ferrite and plain else ABSENT

    header = _header(columns)
    lines = [[kernel.name, *(cell(row.get(c)) for c in columns)] for kernel, row in rows.items()]
    if Configuration.FERRITE in columns:
        header.append("Ferrite's excess")
        lines = [[*line, excess(row)] for line, row in zip(lines, rows.values(), strict=True)]
    print_table("Peak memory of the program (MiB)", header, lines)


def _excuse(program: Program | None) -> str:
    """What stands in a cell that has no figure."""
    if program is None or program.error is None:
        return ABSENT
    return program.error.summary if program.compilation else f"compile {program.error.summary}"


def _columns(rows: dict[Kernel, Row]) -> list[Configuration]:
    return [c for c in Configuration if any(c in row for row in rows.values())]


def _header(columns: Sequence[Configuration]) -> list[str]:
    return ["Kernel", *(column.title for column in columns)]


def print_table(title: str, header: list[str], lines: list[list[str]]) -> None:
    """Pads the cells, so that the table also reads well as plain text."""
    first, *rest = (max(4, *map(len, column)) for column in zip(header, *lines, strict=True))
    rule = ["-" * first, *(":".rjust(width, "-") for width in rest)]
    print(f"\n## {title}\n")
    for name, *figures in (header, rule, *lines):
        print("|", " | ".join([name.ljust(first), *map(str.rjust, figures, rest)]), "|")

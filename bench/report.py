"""Prints the measurements as Markdown tables."""

import math
from collections.abc import Callable, Sequence
from statistics import geometric_mean

from measure import HazardCompilation, Program
from process import CommandError, Finished
from suite import ALREADY_GOOD, EVERYDAY, GROUPS, KERNEL_GROUPS, POLLYS, Configuration, Kernel

SLOWEST_HAZARDS_SHOWN = 5
CLEAR_GAIN = 1.5
ABSENT = "-"
BASELINES = {
    "vs -O3": (Configuration.PLAIN,),
    "vs better Polly": POLLYS,
    "vs OpenBLAS": (Configuration.OPENBLAS,),
}

Row = dict[Configuration, Program]


def print_kernel_tables(programs: list[Program]) -> None:
    rows: dict[Kernel, Row] = {}
    for program in programs:
        rows.setdefault(program.kernel, {})[program.configuration] = program
    columns = [c for c in Configuration if any(c in row for row in rows.values())]
    compilers = [c for c in columns if c is not Configuration.OPENBLAS]

    _print_run_times(rows, columns)
    if Configuration.FERRITE in columns and Configuration.PLAIN in columns:
        _print_group_summaries(rows)
    _print_compilations("Compile time (CPU s)", rows, compilers, lambda c: f"{c.cpu_seconds:.2f}")
    _print_program_memory(rows, columns)
    _print_compilations(
        "Peak memory of the compiler (MiB)", rows, compilers, lambda c: f"{c.peak_mib:.0f}"
    )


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


def _print_run_times(rows: dict[Kernel, Row], columns: Sequence[Configuration]) -> None:
    baselines = {
        title: rivals
        for title, rivals in BASELINES.items()
        if Configuration.FERRITE in columns and any(rival in columns for rival in rivals)
    }

    def means(label: str, groups: Sequence[str]) -> list[list[str]]:
        members = [row for kernel, row in rows.items() if kernel.group in groups]
        ratios = [_mean_speed_up(members, rivals) for rivals in baselines.values()]
        line = [f"**geomean, {label}**", *("" for _ in columns), *ratios]
        return [line] if members and baselines else []

    lines = []
    for group in GROUPS:
        members = {kernel: row for kernel, row in rows.items() if kernel.group == group}
        for kernel, row in members.items():
            times = [_run_time(row.get(column)) for column in columns]
            ratios = [_mean_speed_up([row], rivals) for rivals in baselines.values()]
            lines.append([kernel.name, *times, *ratios])
        lines += means(group, [group])
        if group == KERNEL_GROUPS[-1]:
            lines += means("all kernels", KERNEL_GROUPS)

    print_table("Run time (ms)", [*_header(columns), *baselines], lines)
    if baselines:
        print("\nA ratio is the other time over Ferrite's: above 1, Ferrite is faster.")
    if any(program.differs for row in rows.values() for program in row.values()):
        print("\n(!) The result differs from that of -O3.")


def _print_group_summaries(rows: dict[Kernel, Row]) -> None:
    def gains(group: str) -> dict[str, float | None]:
        members = {kernel.name: row for kernel, row in rows.items() if kernel.group == group}
        return {name: _speed_up(row, (Configuration.PLAIN,)) for name, row in members.items()}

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


def _speed_up(row: Row, rivals: tuple[Configuration, ...]) -> float | None:
    own = row[Configuration.FERRITE].seconds
    others = [seconds for c in rivals if c in row and (seconds := row[c].seconds)]
    return min(others) / own if own and others else None


def _mean_speed_up(rows: list[Row], rivals: tuple[Configuration, ...]) -> str:
    """Ferrite's gain over the fastest rival, on the rows that have both times."""
    ratios = [ratio for row in rows if (ratio := _speed_up(row, rivals))]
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


def _header(columns: Sequence[Configuration]) -> list[str]:
    return ["Kernel", *(column.title for column in columns)]


def print_table(title: str, header: list[str], lines: list[list[str]]) -> None:
    """Pads the cells, so that the table also reads well as plain text."""
    first, *rest = (max(4, *map(len, column)) for column in zip(header, *lines, strict=True))
    rule = ["-" * first, *(":".rjust(width, "-") for width in rest)]
    print(f"\n## {title}\n")
    for name, *figures in (header, rule, *lines):
        print("|", " | ".join([name.ljust(first), *map(str.rjust, figures, rest)]), "|")

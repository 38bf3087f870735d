"""Measures first ports to a device: as they are, with Ferrite, and with `target data` by hand."""

from pathlib import Path

from measure import Compiler
from report import ABSENT, print_table
from transfers import BLOCKING, BY_HAND, FERRITE, Version, build

SCALE = 1
BINDING = "false"
# A run is short and has two threads, so it needs more tries than a kernel does.
TRIES_PER_ROUND = 3


def run(compiler: Compiler, sources: list[Path], rounds: int) -> list[str]:
    """Prints the table, and returns what went wrong."""
    lines, problems = [], []
    for source in sources:
        versions = build(compiler, source, has_version_by_hand="HAND(" in source.read_text())
        for _ in range(rounds * TRIES_PER_ROUND):
            for version in versions.values():
                version.record(SCALE, BINDING)
        copied = {name: version.copied_bytes(SCALE) for name, version in versions.items()}
        lines.append([source.stem, *_cells(versions, copied)])
        if len(set().union(*(version.hashes for version in versions.values()))) != 1:
            problems.append(f"{source.stem}: the results differ")
        if not 0 < copied[FERRITE] <= copied[BLOCKING]:
            problems.append(f"{source.stem}: copies more bytes than without the plugin")

    ratios = ["/ as ported", "/ by hand"]
    header = ["Program", "As ported (ms)", "Ferrite (ms)", *ratios, "Ferrite (MiB)", *ratios]
    print_table("First ports", header, lines)
    print("\nA ratio is Ferrite's figure over the other: below 1, Ferrite is better.")
    return problems


def _cells(versions: dict[str, Version], copied: dict[str, int]) -> list[str]:
    times = {name: version.seconds[BINDING] * 1000 for name, version in versions.items()}
    sizes = {name: count / 2**20 for name, count in copied.items()}
    return [f"{times[BLOCKING]:.0f}", *_with_ratios(times, 2), *_with_ratios(sizes, 3)]


def _with_ratios(figures: dict[str, float], digits: int) -> list[str]:
    own, others = figures[FERRITE], map(figures.get, (BLOCKING, BY_HAND))
    return [f"{own:.0f}", *(f"{own / other:.{digits}f}" if other else ABSENT for other in others)]

"""Runs nests over seeded random shapes, with and without Ferrite, and reports the worst ratios."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import geometric_mean

import process
import shape_nests
from chart import TIMES
from measure import COMPILE_LIMIT_SECONDS, RUN_LIMIT_SECONDS, Compiler
from shape_nests import EXTENTS, Layout, Nest
from suite import BENCH

GENERATED = 30
MOST_EXTENT = 10**6
MOST_WORK = 3 * 10**7
MOST_ELEMENTS = 3 * 10**6
# What a call that takes the original may pay, however short it is.
ALLOWANCE_NS = 2
DOUBTFUL, BAD = 0.95, 0.85
LISTED = 20
# Where a loop happens to start changes a short call's time by more than any test before it.
COMMON_FLAGS = ["-fPIC", "-shared", "-falign-functions=64", "-falign-loops=64"]


@dataclass(frozen=True)
class Case:
    nest: Nest
    build: str
    extents: dict[str, int]
    # The layout's number in the driver, the rows and the row length of each array.
    arrays: list[tuple[int, int, int]]
    density: float
    plain_ns: float = 0
    ferrite_ns: float = 0
    is_same: bool = True

    @property
    def ratio(self) -> float:
        forgiven = min(max(self.ferrite_ns - self.plain_ns, 0), ALLOWANCE_NS)
        return self.plain_ns / (self.ferrite_ns - forgiven)

    def line(self) -> str:
        arrays = [
            (letter, *array) for letter, array in zip(self.nest.types, self.arrays, strict=True)
        ]
        extents = [self.extents.get(name, 1) for name in EXTENTS]
        fields = [self.nest.name, self.density, *extents, *(x for array in arrays for x in array)]
        return " ".join(map(str, fields))

    def shape(self) -> str:
        parts = [
            f"{name}={value}"
            for name, value in sorted(self.extents.items(), key=lambda each: EXTENTS.index(each[0]))
        ]
        if self.nest.layout is Layout.PADDED:
            parts.append("rows of " + "/".join(str(length) for *_, length in self.arrays))
        if any(layout == 2 for layout, *_ in self.arrays):
            parts.append("shuffled")
        return " ".join(parts + [f"density {self.density:.2g}"] * self.nest.has_guard)


def builds(compiler: Compiler) -> dict[str, list[str]]:
    march = [flag for flag in compiler.flags if flag.startswith("-march=")]
    return {
        "march": ["-O3", *march],
        "baseline": ["-O2"],
        "fast-math": ["-O3", *march, "-ffast-math"],
        "baseline-fast-math": ["-O3", "-ffast-math"],
    }


def _extent(random: Random) -> int:
    most = random.choice([32, 1000, 1000, MOST_EXTENT])
    value = math.exp(random.uniform(0, math.log(most)))
    return 1 << round(math.log2(value)) if random.random() < 0.25 else round(value)


def draw_case(nest: Nest, build: str, random: Random) -> Case:
    while True:
        common = _extent(random) if random.random() < 0.15 else 0
        extents = {name: common or _extent(random) for name in dict.fromkeys(nest.extents)}
        arrays = []
        for dimensions in nest.arrays:
            terms = [each.split("+") for each in dimensions]
            *outer, length = (sum(extents.get(x) or int(x) for x in each) for each in terms)
            if nest.layout is Layout.PADDED:
                padded = [length, length + random.randint(1, 64), 1 << (length - 1).bit_length()]
                length = random.choice([*padded, max(padded[-1], 1024)])
            layout = random.choice([1, 1, 2]) if nest.is_table(dimensions) else 0
            arrays.append((layout, math.prod(outer), length))
        work = math.prod(extents[name] for name in nest.extents)
        if work <= MOST_WORK and all(rows * length <= MOST_ELEMENTS for _, rows, length in arrays):
            density = random.choice([0, 0.01, random.random(), 1]) if nest.has_guard else 1
            return Case(nest, build, extents, arrays, density)


def _build(compiler: Compiler, nests: list[Nest]) -> None:
    source = compiler.out / "shapes.c"
    source.write_text(shape_nests.PRELUDE + "".join(nest.source() for nest in nests))
    plugins = {"ferrite": [f"-fpass-plugin={compiler.plugin}"], "plain": []}
    commands: list[list[str | Path]] = [
        [
            compiler.clang,
            *flags,
            *COMMON_FLAGS,
            *plugin,
            source,
            "-o",
            _library(compiler, build, kind),
        ]
        for kind, plugin in plugins.items()
        for build, flags in builds(compiler).items()
    ]
    commands.append(
        [compiler.clang, "-O2", BENCH / "shapes" / "driver.c", "-o", compiler.out / "shape_driver"]
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda command: process.run(command, 5 * COMPILE_LIMIT_SECONDS), commands))


def _library(compiler: Compiler, build: str, kind: str) -> Path:
    return compiler.out / f"shapes-{build}-{kind}.so"


def measure(compiler: Compiler, cases: list[Case], rounds: int) -> list[Case]:
    measured, listing = [], compiler.out / "shapes.txt"
    for build in builds(compiler):
        own = [case for case in cases if case.build == build]
        listing.write_text("".join(f"{case.line()}\n" for case in own))
        libraries = [_library(compiler, build, kind) for kind in ("plain", "ferrite")]
        command: list[str | Path] = [
            compiler.out / "shape_driver",
            *libraries,
            listing,
            str(rounds),
        ]
        lines = process.run(command, RUN_LIMIT_SECONDS).output.splitlines()
        for case, line in zip(own, lines, strict=True):
            plain, ferrite, is_same = map(float, line.split())
            measured.append(
                replace(case, plain_ns=plain, ferrite_ns=ferrite, is_same=bool(is_same))
            )
    return measured


def sweep(compiler: Compiler, seed: int, count: int, rounds: int) -> list[Case]:
    """Returns the cases from the worst. Each that seems to lose is measured again, for longer."""
    random = Random(seed)
    generated = [shape_nests.generate(f"generated_{at}", random) for at in range(GENERATED)]
    nests, names = shape_nests.written() + generated, list(builds(compiler))
    _build(compiler, nests)
    cases = [draw_case(nests[at % len(nests)], random.choice(names), random) for at in range(count)]
    first = measure(compiler, cases, rounds)
    again = measure(compiler, [case for case in first if case.ratio < DOUBTFUL], 5 * rounds)
    return sorted(
        [case for case in first if case.ratio >= DOUBTFUL] + again, key=lambda case: case.ratio
    )


def report(cases: list[Case]) -> list[str]:
    """Returns the problems."""
    print("\n| Nest | Build | Shape | Plain (ns) | Over plain |\n|---|---|---|--:|--:|")
    for case in cases[:LISTED]:
        figures = f"{case.plain_ns:,.0f} | {case.ratio:.2f}{TIMES}"
        print(f"| {case.nest.name} | {case.build} | {case.shape()} | {figures} |")
    ratios = [case.ratio for case in cases]
    print(
        f"\nOf {len(cases)} shapes, {sum(ratio < BAD for ratio in ratios)} are below {BAD}, and "
        f"{sum(ratio >= DOUBTFUL for ratio in ratios) / len(cases):.1%} are above {DOUBTFUL}. "
        f"The geomean is {geometric_mean(ratios):.2f}."
    )
    return [
        f"{case.nest.name} ({case.build}, {case.shape()}): the result differs"
        for case in cases
        if not case.is_same and "fast-math" not in case.build
    ]

#!/usr/bin/env python3
"""Breaks a copy of the optimizer in one way at a time, and checks that some test then fails.

Usage: mutants.py <path of lit> [part of a mutant's name...]
       mutants.py --check     only checks that each edit still fits the source
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "target" / "mutants"
SOURCES = ("src", "cpp-shim", "runtime", "build", "Cargo.toml", "Cargo.lock")


class Edit(NamedTuple):
    path: str
    old: str
    new: str


class Mutant(NamedTuple):
    name: str
    edits: list[Edit]
    # Folders or files of tests/, with the likeliest first.
    suites: list[str]
    # If not, it must survive without the symbolic run.
    changes_output: bool = True


NO_ANTI_DEPENDENCE = Edit(
    "src/loops/dependences/directions.rs", "(false, _) => Kind::Anti,", "(false, _) => return None,"
)
NO_CHECKERS = [
    Edit("src/loops/check/schedule.rs", "checker.check_conflicts()", "Ok(())"),
    Edit("src/options.rs", 'value == "1"', 'value == "never"'),
]
CHECKS = "src/loops/guards/checks.rs"
KERNEL = "src/loops/lower/kernel/mod.rs"
TRANSFERS = "src/transfers/emit/mod.rs"
LOOP_SUITES = ["hazards", "loops", "scops", "styles"]

# The test's arrays lie side by side, and its scratch block has room to spare.
SILENT = {
    "load accumulators without a mask": Edit(
        KERNEL,
        "vec![end(Phase::Load),",
        "vec![Code::Tile(tile.clone(), Phase::Load, Coverage::Full),",
    ),
    "claim too small a buffer": Edit(
        "src/loops/lower/storage.rs",
        "self.scratch.demand(self.end);",
        "self.scratch.demand(self.end - 64);",
    ),
}

MUTANTS = [
    Mutant("control, which must survive", [], ["hazards"]),
    Mutant("drop a dependence", [NO_ANTI_DEPENDENCE], LOOP_SUITES),
    Mutant("drop a dependence and the checkers", [NO_ANTI_DEPENDENCE, *NO_CHECKERS], LOOP_SUITES),
    Mutant(
        "skip the overlap check",
        [Edit(CHECKS, "in &model.may_overlap {", "in &model.may_overlap[..0] {")],
        LOOP_SUITES,
    ),
    Mutant(
        "skip the overflow check",
        [Edit(CHECKS, "&[Risk::Wraps, Risk::NeverEnds]", "&[Risk::NeverEnds]")],
        LOOP_SUITES,
    ),
    Mutant(
        "shift a loop's bound",
        [Edit("src/loops/emit/code.rs", "at_most(next, last)", "at_most(counter.value(), last)")],
        LOOP_SUITES,
    ),
    Mutant(
        "shift a checked span's bound",
        [
            Edit(
                "src/loops/guards/spans.rs",
                "[bytes.last, bytes.first]",
                "[bytes.last - 8, bytes.first]",
            )
        ],
        LOOP_SUITES,
    ),
    Mutant(
        "take a live array for dead",
        [Edit("src/loops/frontend/liveness.rs", "=> is_own(each.user),", "=> true,")],
        ["loops/contraction.cpp"],
    ),
    *(
        Mutant(name, [edit], ["loops/product-ikj.c"], changes_output=False)
        for name, edit in SILENT.items()
    ),
    Mutant("drop a wait", [Edit(TRANSFERS, "|| emitter.wait(site)", "|| ()")], ["transfers"]),
    Mutant(
        "skip a transfer's test",
        [Edit(TRANSFERS, "|| emitter.test(formula)", "|| ()")],
        ["transfers"],
    ),
    Mutant(
        "skip the update of a kept array",
        [Edit("src/transfers/residency/emit.rs", "|| emitter.guard(guard)", "|| ()")],
        ["transfers"],
    ),
    Mutant(
        "ignore what a kernel writes",
        [Edit("src/transfers/records/writes.rs", "self.written.insert(given);", "")],
        ["transfers"],
    ),
    Mutant(
        "overlook another thread",
        [Edit("runtime/observers.h", "known->is_alone == NO)", "false)")],
        ["transfers"],
    ),
    Mutant(
        "overlook shared memory",
        [Edit("runtime/address_space.h", "!pages.is_shared && (!pages.has_file ||", "(true ||")],
        ["transfers"],
    ),
    Mutant(
        "ignore a store to a struct",
        [
            Edit(
                "src/constants/flow/accesses.rs",
                "return self.clobber(store, &addresses, length, memory);",
                "return;",
            )
        ],
        ["constants"],
    ),
]


def edited(edit: Edit) -> str:
    text = (ROOT / edit.path).read_text()
    if text.count(edit.old) != 1:
        sys.exit(f"{edit.path} must have this exactly once: {edit.old}")
    return text.replace(edit.old, edit.new)


def build(mutant: Mutant) -> Path:
    """Writes only the files that differ, so that cargo can reuse the rest."""
    changed = {ROOT / edit.path: edited(edit).encode() for edit in mutant.edits}
    for source in SOURCES:
        for path in filter(Path.is_file, [ROOT / source, *(ROOT / source).rglob("*")]):
            copy, text = COPY / path.relative_to(ROOT), changed.get(path) or path.read_bytes()
            if not copy.exists() or copy.read_bytes() != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(text)
    # isl is optimized in any case, so an unoptimized build is fast enough.
    settings = {"CARGO_INCREMENTAL": "1", "RUSTFLAGS": "-Awarnings"}
    command = ["cargo", "build", "--quiet", "--target-dir", "build"]
    subprocess.run(command, cwd=COPY, env={**os.environ, **settings}, check=True)
    return COPY / "build" / "debug" / "libferrite.so"


def first_failure(lit: str, plugin: Path, suites: list[str]) -> str | None:
    report = COPY / "report.json"
    for suite in suites:
        command = [lit, "--max-failures=1", f"--param=plugin={plugin}", f"--output={report}"]
        report.unlink(missing_ok=True)
        subprocess.run([*command, ROOT / "tests" / suite], capture_output=True, check=False)
        for test in json.loads(report.read_text())["tests"]:
            if test["code"] == "FAIL":
                return str(test["name"]).split(" :: ")[-1]
    return None


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    lit, *filters = sys.argv[1:]
    edits = [edited(edit) for mutant in MUTANTS for edit in mutant.edits]
    if lit == "--check":
        print(f"{len(edits)} edits fit")
        return 0
    chosen = [m for m in MUTANTS if not filters or any(text in m.name for text in filters)]
    if not chosen:
        sys.exit(f"no mutant's name contains {' or '.join(filters)}")
    shutil.rmtree(COPY / "src", ignore_errors=True)
    surprises = 0
    for mutant in chosen:
        failure = first_failure(lit, build(mutant), mutant.suites)
        print(f"{mutant.name}: {f'caught by {failure}' if failure else 'survived'}", flush=True)
        surprises += bool(failure) != bool(mutant.edits)
        if not mutant.changes_output:
            unchecked = mutant._replace(edits=[*mutant.edits, NO_CHECKERS[1]])
            failure = first_failure(lit, build(unchecked), mutant.suites)
            print(f"  without the symbolic run: {failure or 'survived'}", flush=True)
            surprises += bool(failure)
    return int(surprises > 0)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Tests Ferrite on generated programs, and shrinks those that fail."""

import argparse
import importlib
import itertools
import os
import random
import shlex
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import stress
from differential import Differential
from tally import Tally
from toolchain import ROOT, Toolchain

# Each is a module that has a KIND, and an underscore for the hyphen.
GENERATORS = (
    "nests",
    "lanes",
    "roundings",
    "fortran",
    "classes",
    "offload",
    "offload-fortran",
    "structs",
)
BY_NAME = "function(ferrite-constants),ferrite-transfers,ferrite-loops"
STRESSES = {
    "csmith": (stress.csmith, ["default<O3>"]),
    "llvm-stress": (stress.llvm_stress, [BY_NAME, f"function(sroa),{BY_NAME}", "default<O3>"]),
}
NAMES = (*GENERATORS, *STRESSES)

Tester = Differential | stress.Stress
# A kind's name, the seed of one file, and the number of its cases.
Job = tuple[str, int, int]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kinds", nargs="*", help=f"from {', '.join(NAMES)} (default: all)")
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument("--minutes", type=float, default=10, help="(default: %(default)s)")
    extent.add_argument("--count", type=int, help="cases of each kind, in place of --minutes")
    add("--seed", type=int, help="of the first file; each next file adds one (default: random)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="(default: all processors)")
    add("--flags", type=shlex.split, default=[], help="for all builds: --flags=-fsanitize=address")
    add("--option", action="append", default=[], help="for the plugin: --option=-ferrite-threads")
    add("--no-shrink", action="store_true", help="keep each failing case as it is")
    add("--plugin", type=Path, default=ROOT / "target/release/libferrite.so", help="another build")
    add("--failures", type=Path, default=ROOT / "target/fuzz", help="(default: target/fuzz)")

    arguments = parser.parse_intermixed_args()
    for name in set(arguments.kinds) - set(NAMES):
        parser.error(f"'{name}' is not one of: {', '.join(NAMES)}")
    for option in ("minutes", "count", "jobs"):
        if (value := getattr(arguments, option)) is not None and value <= 0:
            parser.error(f"--{option} must be positive")
    if arguments.seed is None:
        arguments.seed = random.randrange(10**9)
    elif not 0 <= arguments.seed < 2**31:
        parser.error(f"--seed must lie between 0 and {2**31 - 1}")
    if not arguments.plugin.exists():
        parser.error(f"{arguments.plugin} is missing; run `make` first")
    return arguments


def make_tester(name: str, arguments: argparse.Namespace) -> Tester:
    toolchain = Toolchain.find(arguments.plugin, arguments.flags, arguments.option)
    common = (toolchain, arguments.failures.resolve(), not arguments.no_shrink)
    if name in STRESSES:
        source, pipelines = STRESSES[name]
        return stress.Stress(name, source, pipelines, *common)
    return Differential(importlib.import_module(name.replace("-", "_")).KIND, *common)


def counted_jobs(testers: dict[str, Tester], seed: int, count: int) -> Iterator[Job]:
    for name, tester in testers.items():
        for own, done in enumerate(range(0, count, tester.cases_per_file), seed):
            yield name, own, min(tester.cases_per_file, count - done)


def timed_jobs(
    testers: dict[str, Tester], seed: int, minutes: float, spent: dict[str, float]
) -> Iterator[Job]:
    """Gives each kind an equal share of the time."""
    seeds = {name: itertools.count(seed) for name in testers}
    end = time.monotonic() + 60 * minutes
    while time.monotonic() < end:
        name = min(testers, key=spent.__getitem__)
        yield name, next(seeds[name]), testers[name].cases_per_file


def main() -> int:
    arguments = parse_arguments()
    testers = {name: make_tester(name, arguments) for name in arguments.kinds or NAMES}
    tallies = {name: Tally() for name in testers}
    spent = dict.fromkeys(testers, 0.0)
    if arguments.count:
        jobs = counted_jobs(testers, arguments.seed, arguments.count)
    else:
        jobs = timed_jobs(testers, arguments.seed, arguments.minutes, spent)
    lock, stop = threading.Lock(), threading.Event()

    def next_job() -> Job | None:
        with lock:
            return None if stop.is_set() else next(jobs, None)

    def work() -> None:
        for name, seed, count in iter(next_job, None):
            start = time.monotonic()
            with tempfile.TemporaryDirectory(prefix="ferrite-fuzz-") as folder:
                tally = testers[name].test(seed, count, Path(folder))
            with lock:
                spent[name] += time.monotonic() - start
                tallies[name].add(tally)
                for failure in tally.failures:
                    print(f"{name}, seed {seed}: {failure.summary}: {failure.program}", flush=True)

    print(f"The first seed is {arguments.seed}.", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        try:
            for worker in [pool.submit(work) for _ in range(arguments.jobs)]:
                worker.result()
        except KeyboardInterrupt:
            print("Stopping after the files in progress.", flush=True)
        finally:
            stop.set()
    for name, tally in tallies.items():
        print(f"{name}: {tally}")
    return int(any(tally.failures for tally in tallies.values()))


if __name__ == "__main__":
    sys.exit(main())

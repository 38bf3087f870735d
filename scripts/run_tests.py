#!/usr/bin/env python3
"""Runs the unit tests and the lit suite, and ends with one count for both.

Usage: run_tests.py <path of lit>
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Tally(NamedTuple):
    passed: int
    failed: int


def tally(passed: int, failed: int, status: int) -> Tally:
    """A runner that crashes or does not build names no failed test, but is a failure."""
    return Tally(passed, max(failed, int(status != 0)))


def run_unit_tests() -> Tally:
    passed = failed = 0
    command = ["cargo", "test", "--quiet"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as cargo:
        for line in cargo.stdout or ():
            print(line, end="", flush=True)
            if counts := re.match(r"test result: .* (\d+) passed; (\d+) failed", line):
                passed += int(counts[1])
                failed += int(counts[2])
    return tally(passed, failed, cargo.returncode)


def run_lit_suite(lit: str) -> Tally:
    report = ROOT / "target" / "lit-report.json"
    report.unlink(missing_ok=True)
    status = subprocess.call([lit, "-sv", "--output", report, ROOT / "tests"])
    tests = json.loads(report.read_text())["tests"] if report.exists() else []
    codes = [test["code"] for test in tests]
    passed = sum(code in ("PASS", "XFAIL") for code in codes)
    failed = sum(code in ("FAIL", "XPASS", "UNRESOLVED", "TIMEOUT") for code in codes)
    return tally(passed, failed, status)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    unit, lit = run_unit_tests(), run_lit_suite(sys.argv[1])
    failed = unit.failed + lit.failed
    print(f"{unit.passed + lit.passed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

"""Finds the tests and benchmarks that can run on a GPU."""

import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from ports import SCALE
from transfers import SMALL_WORK_LENGTH

ROOT = Path(__file__).resolve().parent.parent

# The first command of a test that compares a whole program, with what comes before and after it.
SAME = re.compile(r"RUN: (.*)%same %s ([^|\\\n]*)")
PORTABLE_FLAG = re.compile(r"%offload|%trace|%force|%disable=\S+|-(D|std=|f|static-)[^%\s]+")
# What a test's own text must not have.
OBSTACLES = {
    "mocks": r"\bfail_\w+\(|__wrap_",
    "reads the device's memory in place": r"omp_get_mapped_ptr",
    "needs unified memory": r"requires unified_shared_memory",
    "needs several devices": r"\bdevice\([1-9]|omp_set_default_device\((?!0\)|.*omp_get_)",
    "needs the host's fallback": r"OMP_TARGET_OFFLOAD",
}


class Kind(Enum):
    TEST = "test"
    OFFLOAD = "offload"
    CONSTANTS = "constants"


@dataclass(frozen=True)
class Program:
    kind: Kind
    name: str
    source: Path
    # For run.sh: "balanced" asks for host work that takes as long as the copy.
    argument: str = "0"
    has_version_by_hand: bool = False
    flags: list[str] = field(default_factory=list)
    ferrite_options: list[str] = field(default_factory=list)


def find(words: list[str]) -> tuple[list[Program], dict[str, list[str]]]:
    """The programs with one of the words in their names, and the skipped ones by their reasons."""
    programs: list[Program] = []
    skipped: dict[str, list[str]] = {}
    for folder in ("tests/transfers", "bench/offload", "bench/ports", "bench/constants"):
        for source in sorted((ROOT / folder).rglob("*")):
            path = source.relative_to(ROOT)
            name = "/".join(path.with_suffix("").parts[1:])
            if source.suffix not in (".c", ".cpp") or "Inputs" in path.parts:
                continue
            if words and not any(word in name for word in words):
                continue
            text = source.read_text()
            if path.parts[0] == "bench":
                programs.append(_benchmark(name, source, text))
            elif command := SAME.search(text):
                if reason := _obstacle(text, command):
                    skipped.setdefault(reason, []).append(source.stem)
                else:
                    programs.append(_test(name, source, command[2].split()))
    return programs, skipped


def _benchmark(name: str, source: Path, text: str) -> Program:
    if name.startswith("constants/"):
        return Program(Kind.CONSTANTS, name, source)
    by_hand = "BY_HAND" in text or "HAND(" in text
    length = "balanced" if by_hand else str(SMALL_WORK_LENGTH)
    argument = str(SCALE) if name.startswith("ports/") else length
    return Program(Kind.OFFLOAD, name, source, argument, by_hand, ["-D_GNU_SOURCE"])


def _obstacle(text: str, command: re.Match[str]) -> str | None:
    for reason, pattern in OBSTACLES.items():
        if re.search(pattern, text):
            return reason
    flags = command[2].split()
    if command[1] or "%offload" not in flags or not all(map(PORTABLE_FLAG.fullmatch, flags)):
        return "needs other files or an environment"
    return None


def _test(name: str, source: Path, words: list[str]) -> Program:
    flags = [word for word in words if word.startswith("-")]
    options = [f"-ferrite-{word[1:]}" for word in words if word not in (*flags, "%offload")]
    return Program(Kind.TEST, name, source, flags=flags, ferrite_options=options)

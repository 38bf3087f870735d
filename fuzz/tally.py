"""What a run of the fuzzer found."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Failure:
    summary: str
    # The smallest program that was found to fail. Beside it, a .txt file has the commands.
    program: Path


@dataclass
class Tally:
    cases: int = 0
    # How many cases were "transformed", "transformed when forced" and so on.
    shares: Counter[str] = field(default_factory=Counter)
    # How many cases were not tried for a share, and so do not count towards it.
    untried: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    # The cases that say nothing, since LLVM gets them wrong without the plugin.
    miscompiled: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.cases += other.cases
        self.shares.update(other.shares)
        self.untried.update(other.untried)
        self.failures += other.failures
        self.miscompiled += other.miscompiled

    def __str__(self) -> str:
        shares = [
            f"{count / tried:.0%} {what}"
            for what, count in self.shares.items()
            if (tried := self.cases - self.untried[what])
        ]
        shares += [f"{name} is miscompiled without the plugin" for name in self.miscompiled]
        return ", ".join([f"{self.cases} cases", *shares, f"{len(self.failures)} failures"])


def save_failure(folder: Path, name: str, program: str, summary: str, details: str) -> Failure:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(program)
    (folder / name).with_suffix(".txt").write_text(f"{summary}\n\n{details}\n")
    return Failure(summary, folder / name)

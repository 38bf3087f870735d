"""Tests one file of a generator's cases, and narrows each failure down to a small program."""

from dataclasses import dataclass
from pathlib import Path

from choices import Choices
from compare import Build, Comparer, Difference, program
from kind import Kind
from shrink import shrink
from tally import Failure, Tally, save_failure
from toolchain import Toolchain


@dataclass(frozen=True)
class Differential:
    kind: Kind
    toolchain: Toolchain
    failures: Path
    shrinks: bool

    @property
    def cases_per_file(self) -> int:
        return self.kind.cases_per_file

    def test(self, seed: int, count: int, folder: Path) -> Tally:
        kind = self.kind
        choices = {
            name: Choices(name) for name in (f"{kind.name}_{seed}_{n}" for n in range(count))
        }
        cases = {name: kind.case(own, name) for name, own in choices.items()}
        settings = kind.settings(Choices(str(seed)))
        comparer = Comparer(self.toolchain, kind, settings, folder)
        builds = [Build.DEFAULT, Build.FORCED] if settings.builds_default else [Build.FORCED]
        comparison = comparer.compare(cases, builds)

        tally = Tally(count, miscompiled=sorted(comparison.miscompiled))
        transformed = comparison.transformed
        forced = transformed.get(Build.FORCED, set())
        tally.shares["transformed"] = len(transformed.get(Build.DEFAULT, ()))
        if not settings.builds_default:
            tally.untried["transformed"] = count
        tally.shares["transformed when forced"] = len(forced)
        if kind.ran:
            tally.shares["ran the new code when forced"] = len(comparison.ran & forced)
        # A case that fails in several builds is reported for the first.
        first = {each.case: each for each in reversed(comparison.differences)}
        tally.failures = [self._narrow(comparer, cases, choices, each) for each in first.values()]
        return tally

    def _narrow(
        self,
        comparer: Comparer,
        cases: dict[str, str],
        choices: dict[str, Choices],
        original: Difference,
    ) -> Failure:
        builds = [] if original.build is Build.PLAIN else [original.build]
        found = original

        def fails(subset: dict[str, str]) -> bool:
            nonlocal found
            for each in comparer.compare(subset, builds).differences:
                if (each.build, each.summary) == (original.build, original.summary):
                    found = each
                    return True
            return False

        if original.case and fails({original.case: cases[original.case]}):
            cases = {original.case: cases[original.case]}
        while len(cases) > 1:
            items = list(cases.items())
            halves = map(dict, (items[: len(items) // 2], items[len(items) // 2 :]))
            if not (half := next(filter(fails, halves), None)):
                break
            cases = half

        name = original.case or next(iter(cases))
        if len(cases) == 1 and self.shrinks:
            name = next(iter(cases))
            cases[name] = shrink(
                choices[name].made,
                lambda replay: self.kind.case(replay, name),
                lambda source: fails({name: source}),
            )
        summary = f"{found.summary} in the {found.build.value} build"
        source = program(self.kind, cases)
        return save_failure(self.failures, name + self.kind.suffix, source, summary, found.details)

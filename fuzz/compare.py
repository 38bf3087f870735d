"""Builds generated cases with and without the plugin, and compares what they print."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import reduce
from operator import or_
from pathlib import Path

from kind import DEAD_CODE, Kind, Settings
from toolchain import ROOT, Finished, Toolchain, run

RUN_SECONDS = 60
INCLUDE = ROOT / "fuzz" / "include"
COMPILERS = {".c": "clang", ".cpp": "clang++", ".F90": "flang"}


class Build(Enum):
    PLAIN = "plain"
    DEFAULT = "default"
    FORCED = "forced"
    # It raises the exceptions of the source's own operations, no more and no fewer.
    UNOPTIMIZED = "unoptimized"
    # The plain build's optimized IR, compiled as it stands. It raises all that LLVM has taken out
    # of a test, which the back end may or may not move back.
    SPECULATED = "speculated"
    # Without vectors, and without flang's runtime, whose compensated sums raise flags of their own.
    SCALAR = "scalar"
    # Without contraction, these two must print the same.
    UNFUSED = "unfused"
    UNFUSED_UNOPTIMIZED = "unfused-unoptimized"


# The builds without the plugin that a difference is judged by, with their own flags.
REFERENCES = {
    Build.UNOPTIMIZED: ["-O0"],
    Build.SCALAR: ["-O1"],
    Build.UNFUSED: ["-ffp-contract=off"],
    Build.UNFUSED_UNOPTIMIZED: ["-ffp-contract=off", "-O0"],
}


@dataclass(frozen=True)
class Difference:
    build: Build
    # None if the whole file failed to compile.
    case: str | None
    summary: str
    details: str


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    # The cases that have a remark, and those whose new code ran.
    transformed: dict[Build, set[str]] = field(default_factory=dict)
    ran: set[str] = field(default_factory=set)
    # The cases that LLVM gets wrong without the plugin.
    miscompiled: set[str] = field(default_factory=set)


def program(kind: Kind, cases: Mapping[str, str]) -> str:
    """Each case passes for a file of its own, so that a remark names it."""
    return "\n".join([kind.prelude, *(f'#line 1 "{name}"\n{text}' for name, text in cases.items())])


@dataclass(frozen=True)
class Comparer:
    toolchain: Toolchain
    kind: Kind
    settings: Settings
    folder: Path

    def compare(self, cases: Mapping[str, str], builds: Sequence[Build]) -> Comparison:
        (self.folder / f"cases{self.kind.suffix}").write_text(program(self.kind, cases))
        for reference in (*REFERENCES, Build.SPECULATED):
            (self.folder / reference.value).unlink(missing_ok=True)
        comparison = Comparison()
        expected: dict[str, Finished] = {}
        for build in (Build.PLAIN, *builds):
            built = self._build(build)
            if fault := built.fault:
                details = f"{built.command}\n{_without_remarks(built.stderr)}"
                comparison.differences.append(Difference(build, None, fault, details))
                if build is Build.PLAIN:
                    break
                continue
            comparison.transformed[build] = _remarked(built.stderr, self.kind) & set(cases)
            for name in cases:
                result = run([self.folder / build.value, name], self.folder, RUN_SECONDS)
                summary = _disagreement(expected.setdefault(name, result), result)
                if summary and self._is_miscompiled(name):
                    comparison.miscompiled.add(name)
                    continue
                if not summary and build is not Build.PLAIN and _flags(result):
                    summary = self._false_exception(
                        build, name, cases[name], expected[name], result
                    )
                if summary and build is not Build.PLAIN and self.kind.remark_start:
                    has_remark = name in comparison.transformed[build]
                    summary += f" ({'' if has_remark else 'no '}{self.kind.remark_start})"
                if summary:
                    details = f"{built.command}\n{result.command}\n{_diff(expected[name], result)}"
                    comparison.differences.append(Difference(build, name, summary, details))
                if self.kind.ran and re.search(self.kind.ran, result.stderr):
                    comparison.ran.add(name)
        return comparison

    def _false_exception(
        self, build: Build, name: str, text: str, expected: Finished, result: Finished
    ) -> str | None:
        """LLVM itself drops and speculates operations, so a flag may be as in either build.

        Only an original loop may also raise what the plain build's IR does. With traps, it runs.
        """
        plain, own = _flags(expected), _flags(result)
        if own != plain:
            source = self._reference_flags(Build.UNOPTIMIZED, name)
            logs = re.split(r"^flags \d+$", result.stderr, flags=re.MULTILINE)
            for call, (mine, first, second) in enumerate(zip(own, plain, source, strict=True)):
                false = mine & ~(first | second)
                is_new = "version ran" in logs[call] or build is not Build.FORCED
                if false and ("original ran" in logs[call] or not is_new):
                    false &= ~self._reference_flags(Build.SPECULATED, name)[call]
                if false:
                    return "a false exception flag"
                lost = 0 if DEAD_CODE in text else first & second & ~mine
                if lost and lost & self._reference_flags(Build.SCALAR, name)[call]:
                    return "a lost exception flag"

        def with_traps(raised: list[int]) -> str | None:
            command: list[str | Path] = [self.folder / build.value, name, str(reduce(or_, raised))]
            return _disagreement(expected, run(command, self.folder, RUN_SECONDS))

        summary = with_traps(plain + own) and with_traps(
            plain + own + self._reference_flags(Build.SPECULATED, name)
        )
        return summary and f"{summary} with traps"

    def _is_miscompiled(self, name: str) -> bool:
        """flang's sums are compensated at -O0, so Fortran has no such reference."""
        if self.kind.suffix == ".F90" or len(self.settings.parts) > 1:
            return False
        source = self._reference(Build.UNFUSED_UNOPTIMIZED, name)
        return source.status == 0 and self._reference(Build.UNFUSED, name).stdout != source.stdout

    def _reference(self, build: Build, name: str) -> Finished:
        if not (self.folder / build.value).exists():
            self._build(build)
        return run([self.folder / build.value, name], self.folder, RUN_SECONDS)

    def _reference_flags(self, build: Build, name: str) -> list[int]:
        return _flags(self._reference(build, name))

    def _build(self, build: Build) -> Finished:
        """Has the commands and the diagnostics of all parts, and stops at the first that fails."""
        kind, parts = self.kind, self.settings.parts
        link = [self._support(path) for path in (INCLUDE / "main.c", *kind.host_support)]
        for path in kind.device_support:
            link += ["-Xoffload-linker", self._support(path)]
        link += ["-lm", "-pthread", "-rdynamic", f"-Wl,-rpath,{self.toolchain.libdir}"]
        if build is Build.SPECULATED:
            optimize = self._compiler(Build.PLAIN)
            run([*optimize, "-S", "-emit-llvm", "-o", "plain.ll"], self.folder)
            return run([optimize[0], "-O0", "plain.ll", *link, "-o", build.value], self.folder)
        steps: list[Finished] = []
        for part in reversed(range(len(parts))):
            own = build if parts[part] or build in REFERENCES else Build.PLAIN
            command = self._compiler(own) + ([f"-DPART={part}"] if len(parts) > 1 else [])
            if part == 0:
                steps.append(run([*command, *link, "-o", build.value], self.folder))
                break
            link.append(f"{own.value}{part}.o")
            # The plain build comes first, and leaves its objects.
            if own is build:
                steps.append(run([*command, "-c", "-o", link[-1]], self.folder))
                if steps[-1].fault:
                    break
        commands = "\n".join(step.command for step in steps)
        return Finished(commands, steps[-1].status, "", "".join(step.stderr for step in steps))

    def _support(self, path: Path) -> str:
        """Returns the name of its object."""
        name = f"{path.stem}.o"
        if not (self.folder / name).exists():
            run([self.toolchain.bindir / "clang", "-fPIC", "-c", path], self.folder)
        return name

    def _compiler(self, build: Build) -> list[str | Path]:
        toolchain, suffix = self.toolchain, self.kind.suffix
        command: list[str | Path] = [toolchain.bindir / COMPILERS[suffix], "-O3"]
        command += [f"-I{INCLUDE}", f"-I{ROOT / 'tests' / 'support'}"]
        command += [f"cases{suffix}", *self.settings.flags, *toolchain.flags]
        if build in REFERENCES:
            command += REFERENCES[build]
        elif build is not Build.PLAIN:
            command += [f"-fpass-plugin={toolchain.plugin}", f"-Rpass={self.kind.remarks}"]
            forcing = ["-ferrite-force", "-ferrite-trace"] if build is Build.FORCED else []
            forward = "-Xflang" if suffix == ".F90" else "-Xclang"
            for option in dict.fromkeys([*self.settings.options, *toolchain.options, *forcing]):
                command += [forward, "-mllvm", forward, option]
            if suffix != ".F90":
                command += ["-fverify-intermediate-code", "-fno-caret-diagnostics"]
        return command


def _disagreement(expected: Finished, result: Finished) -> str | None:
    """The plain build is compared with itself, which finds the faults of a generator."""
    if re.search(r"ERROR: \w+Sanitizer|WARNING: \w+Sanitizer|runtime error:", result.stderr):
        return "a sanitizer's report"
    if result.status is None or result.status != expected.status:
        return result.ending
    if not result.stdout:
        return f"no output, and {result.ending}"
    if result.stdout != expected.stdout:
        return "other output"
    # The runtime attaches a pointer again only if its target got another address than before.
    log = result.stderr.replace("Size=8, Name=s[0:1]", "")
    pairs = zip(_copied_bytes(log), _copied_bytes(expected.stderr), strict=True)
    return "more bytes copied" if any(own > plain for own, plain in pairs) else None


def _flags(result: Finished) -> list[int]:
    """The floating-point exceptions of each call of a nest."""
    return [int(flags) for flags in re.findall(r"^flags (\d+)$", result.stderr, re.MULTILINE)]


def _copied_bytes(stderr: str) -> list[int]:
    """Of each call in an offload program. A launch that fails may have had its upload."""
    calls = [log for log in stderr.split("call ended\n") if "launch failed" not in log]
    return [sum(map(int, re.findall(r"Copying data from .*Size=(\d+)", log))) for log in calls]


def _diff(expected: Finished, result: Finished) -> str:
    lines = [each.stdout.splitlines(keepends=True) for each in (expected, result)]
    return "".join(difflib.unified_diff(lines[0], lines[1], "plain", "this")) + result.stderr


def _remarked(diagnostics: str, kind: Kind) -> set[str]:
    """The files that have a remark. An offloading build puts the word before the place."""
    start = re.escape(kind.remark_start)
    usual = re.findall(rf"(\w+):\d+(?::\d+)?: remark: {start}", diagnostics)
    return {*usual, *re.findall(r"remark: (\w+):\d+", diagnostics)}


def _without_remarks(diagnostics: str) -> str:
    return "\n".join(line for line in diagnostics.splitlines() if "remark: " not in line)

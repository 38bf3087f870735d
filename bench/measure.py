"""Builds and runs the kernels, and checks their results against plain -O3's."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import process
from ispc_compiler import Ispc
from process import CommandError, Finished
from suite import BENCH, COMPILERS, FORTRAN, Configuration, Kernel

COMPILE_LIMIT_SECONDS = 120
RUN_LIMIT_SECONDS = 600

T = TypeVar("T")


@dataclass(frozen=True)
class Compiler:
    clang: Path
    libdir: Path
    flags: list[str]
    plugin: Path
    out: Path

    def compile(self, source: Path, flags: list[str], name: str) -> Finished:
        """Makes the object file <out>/<name>.o."""
        output = self.out / f"{name}.o"
        command = [*self._command(source, flags), "-o", output]
        if source.suffix == FORTRAN:
            # Builds of one source run side by side, and each writes the same .mod files.
            modules = self.out / f"{name}.modules"
            modules.mkdir(exist_ok=True)
            command += ["-module-dir", modules]
        finished = process.run(command, COMPILE_LIMIT_SECONDS)
        if "internal error" in finished.output:
            raise CommandError("failed", finished.output)
        return finished

    def compile_if_stale(self, source: Path, flags: list[str], name: str) -> Finished:
        """Reuses the last object file, and its measurements, if nothing has changed since."""
        # -### spells out the compiler's version and what -march=native means here.
        dry_run = [*self._command(source, flags), "-###"]
        invocation = process.run(dry_run, COMPILE_LIMIT_SECONDS).output
        header = BENCH / ("driver.inc" if source.suffix == FORTRAN else "driver.h")
        inputs = [invocation, source.read_text(), header.read_text()]

        stamp = self.out / f"{name}.json"
        if stamp.exists() and (self.out / f"{name}.o").exists():
            last = json.loads(stamp.read_text())
            if last["inputs"] == inputs:
                return Finished(**last["finished"])
        stamp.unlink(missing_ok=True)
        finished = self.compile(source, flags, name)
        stamp.write_text(json.dumps({"inputs": inputs, "finished": asdict(finished)}))
        return finished

    def link(
        self, names: list[str], libraries: list[str], executable: Path, suffix: str = ".c"
    ) -> None:
        """The suffix of the main source decides which language's run-time library is linked."""
        objects = [self.out / f"{name}.o" for name in names]
        linker = self._for_language(suffix)
        process.run([linker, *objects, *libraries, "-o", executable], COMPILE_LIMIT_SECONDS)

    def _command(self, source: Path, flags: list[str]) -> list[str | Path]:
        return [self._for_language(source.suffix), *self.flags, *flags, "-c", source]

    def _for_language(self, suffix: str) -> Path:
        return self.clang.with_name(COMPILERS[suffix])


@dataclass(frozen=True)
class Run:
    """What the driver prints."""

    seconds: float
    peak_mib: float
    hash: str
    projection: float
    norm: float

    @staticmethod
    def parse(output: str) -> "Run":
        seconds, peak_kib, digest, projection, norm = output.splitlines()[-1].split()
        return Run(float(seconds), int(peak_kib) / 1024, digest, float(projection), float(norm))


@dataclass
class Program:
    """One kernel in one configuration, and all that was measured of it."""

    kernel: Kernel
    configuration: Configuration
    executable: Path
    compilation: Finished | None = None
    runs: list[Run] = field(default_factory=list)
    error: CommandError | None = None
    differs: bool = False

    @property
    def seconds(self) -> float | None:
        return None if self.error else min(run.seconds for run in self.runs)

    @property
    def peak_mib(self) -> float | None:
        return None if self.error else max(run.peak_mib for run in self.runs)

    @property
    def problem(self) -> str | None:
        """What makes the benchmark fail. Polly's troubles are only reported."""
        if self.configuration.uses_polly or not (self.error or self.differs):
            return None
        return f"{self.executable.name}: {self.error or 'the result differs from that of -O3'}"


# One kernel in each of its configurations.
Row = dict[Configuration, Program]


def by_kernel(programs: Iterable[Program]) -> dict[Kernel, Row]:
    rows: dict[Kernel, Row] = {}
    for program in programs:
        rows.setdefault(program.kernel, {})[program.configuration] = program
    return rows


def fastest(row: Row, configurations: Iterable[Configuration]) -> Program | None:
    timed = [row[c] for c in configurations if c in row and row[c].seconds]
    return min(timed, key=lambda program: program.seconds or 0, default=None)


def speed_up(row: Row, own: Configuration, rivals: Iterable[Configuration]) -> float | None:
    """The gain of one configuration over the fastest of its rivals, if both have a time."""
    program, rival = row.get(own), fastest(row, rivals)
    if program and program.seconds and rival and rival.seconds:
        return rival.seconds / program.seconds
    return None


@dataclass(frozen=True)
class HazardCompilation:
    name: str
    forced: bool
    outcome: Finished | CommandError


def build_programs(
    compiler: Compiler,
    kernels: list[Kernel],
    configurations: list[Configuration],
    ispc: Ispc | None,
) -> list[Program]:
    def build(kernel: Kernel, configuration: Configuration) -> Program:
        name = f"{kernel.name}.{configuration.value}"
        program = Program(kernel, configuration, compiler.out / name)
        flags = [f"-I{BENCH}", *configuration.compile_flags(compiler.plugin)]
        # Polly needs minutes for the whole suite, and does not change when Ferrite does.
        make_object = compiler.compile_if_stale if configuration.uses_polly else compiler.compile

        try:
            program.compilation = make_object(kernel.main_source(configuration), flags, name)
            objects = [name, "driver"]
            if ispc and configuration is Configuration.ISPC:
                ispc.compile(kernel.ispc_port, compiler.out / f"{name}.port.o")
                objects.append(f"{name}.port")
            libraries = configuration.link_flags(compiler.libdir)
            compiler.link(objects, libraries, program.executable, kernel.source.suffix)
        except CommandError as error:
            program.error = error
        return program

    compiler.compile(BENCH / "driver.c", [], "driver")
    jobs = [partial(build, k, c) for k in kernels for c in configurations if k.supports(c)]
    return _in_parallel("compiling kernels", jobs)


def compile_hazards(compiler: Compiler, sources: list[Path]) -> list[HazardCompilation]:
    def compile_hazard(source: Path, forced: bool) -> HazardCompilation:
        flags = Configuration.FERRITE.compile_flags(compiler.plugin)
        flags += ["-mllvm", "-ferrite-force"] if forced else []
        name = f"{source.stem}.{'forced' if forced else 'hazard'}"
        try:
            return HazardCompilation(source.name, forced, compiler.compile(source, flags, name))
        except CommandError as error:
            return HazardCompilation(source.name, forced, error)

    jobs = [partial(compile_hazard, path, forced) for path in sources for forced in (False, True)]
    return _in_parallel("compiling hazards", jobs)


def run_round(label: str, programs: list[Program], environment: dict[str, str]) -> None:
    """Runs each program once, so that a noisy spell costs all configurations alike."""
    for done, program in enumerate(programs, 1):
        if not program.error:
            variables = environment | program.configuration.environment
            try:
                finished = process.run([program.executable], RUN_LIMIT_SECONDS, variables)
                program.runs.append(Run.parse(finished.output))
            except CommandError as error:
                program.error = error
        _show_progress(label, done, len(programs))


def check_results(programs: list[Program]) -> None:
    references = {
        program.kernel: program.runs[0]
        for program in programs
        if program.runs and program.configuration is Configuration.PLAIN
    }
    for program in programs:
        if reference := references.get(program.kernel):
            tolerance = program.kernel.tolerance(program.configuration)
            program.differs = not all(_agrees(run, reference, tolerance) for run in program.runs)


def _agrees(run: Run, reference: Run, tolerance: float) -> bool:
    if not tolerance:
        return run.hash == reference.hash
    return abs(run.projection - reference.projection) <= tolerance * reference.norm


def _in_parallel(label: str, jobs: Sequence[Callable[[], T]]) -> list[T]:
    """For compilations, whose CPU time depends little on what else is running."""
    results = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for result in pool.map(lambda job: job(), jobs):
            results.append(result)
            _show_progress(label, len(results), len(jobs))
    return results


def _show_progress(label: str, done: int, total: int) -> None:
    """A terminal gets one line that is rewritten; a log gets every tenth step."""
    if sys.stderr.isatty():
        print(f"\r{label}: {done}/{total}", end="\n" * (done == total), file=sys.stderr, flush=True)
    elif done % 10 == 0 or done == total:
        print(f"{label}: {done}/{total}", file=sys.stderr)

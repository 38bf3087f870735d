"""Compiles the programs of a bundle, for an NVIDIA GPU or for LLVM's host device."""

import os
import re
from pathlib import Path

import process
from bundle_programs import ROOT, Kind, Program
from measure import COMPILE_LIMIT_SECONDS

HOST = "host"
SOURCES = ROOT / "bench/gpu"
SCHEDULER = ROOT / "tests/support/scheduler.c"
NVIDIA = ROOT / "target/nvidia"


class BundleError(Exception):
    pass


class UnportableError(Exception):
    """A test does not build for the device, even without the plugin."""


def output(*command: str | Path) -> str:
    return process.run(command, COMPILE_LIMIT_SECONDS).output.strip()


class BundleCompiler:
    def __init__(self, arch: str, plugin: Path, work: Path) -> None:
        llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
        self.bindir = Path(output(llvm_config, "--bindir"))
        self.libdir = Path(output(llvm_config, "--libdir"))
        self.clang = self.bindir / "clang"
        self.arch, self.plugin, self.work = arch, plugin, work
        self.cuda = Path(os.environ.get("CUDA_PATH") or NVIDIA / "cuda").resolve()
        self.gpu = [f"--offload-arch={arch}", f"--cuda-path={self.cuda}"]
        # The linker would otherwise read all of libLLVM, which libomptarget needs.
        self.openmp = ["-O2", "-fopenmp", "-lm", "-Wl,--allow-shlib-undefined"]
        if arch == HOST:
            self.openmp += [f"-fopenmp-targets={output(self.clang, '-dumpmachine')}"]
        else:
            self.openmp += [*self.gpu, *self._build_device_runtime()]
        self.test = self._build_scheduler()

    def build_probe(self, executable: Path) -> None:
        output(self.clang, SOURCES / "probe.c", *self.openmp, "-o", executable)

    def build_aliases(self, folder: Path) -> None:
        """Makes empty libraries that depend on the real ones, by the names that libomptarget opens.

        A machine's own `libomp.so` would be a second copy, which aborts. A driver may come without
        a `libcuda.so`.
        """
        empty: list[str | Path] = [self.clang, "-shared", "-xc", os.devnull, "-xnone"]
        driver = self.work / "libcuda.so.1"
        output(*empty, f"-Wl,-soname,{driver.name}", "-o", driver)
        for alias, real in {"libomp.so": self.libdir / "libomp.so", "libcuda.so": driver}.items():
            output(*empty, "-Wl,--no-as-needed", real, "-o", folder / alias)

    def build(self, program: Program, folder: Path) -> None:
        """Makes `plain`, `ferrite` and perhaps `by-hand` in the folder."""
        ferrite = [f"-fpass-plugin={self.plugin}"]
        for option in program.ferrite_options:
            ferrite += ["-Xclang", "-mllvm", "-Xclang", option]
        versions = {"plain": [], "ferrite": ferrite}
        if program.has_version_by_hand:
            versions["by-hand"] = ["-DBY_HAND"]
        folder.mkdir(parents=True)
        for name, flags in versions.items():
            try:
                log = output(self.clang, *self._arguments(program), *flags, "-o", folder / name)
            except process.CommandError as error:
                if program.kind is not Kind.TEST or name != "plain":
                    raise
                folder.rmdir()
                causes = re.findall(r"error *: *(.*)", str(error))
                raise UnportableError(causes[0] if causes else error.summary) from error
            if "internal error" in log:
                raise BundleError(f"{program.name}: {log}")

    def _arguments(self, program: Program) -> list[str | Path]:
        if program.kind is not Kind.CONSTANTS:
            driver = ["--driver-mode=g++"] if program.source.suffix == ".cpp" else []
            test = self.test if program.kind is Kind.TEST else []
            return [*driver, program.source, *self.openmp, *test, *program.flags]
        if self.arch == HOST:
            return [program.source, "-O3"]
        source = [str(SOURCES / "constants.cu"), f'-DSOURCE="{program.source}"']
        libraries = [f"-L{self.cuda}/lib64", "-lcudart_static", "-ldl", "-lrt", "-pthread"]
        return ["--driver-mode=g++", "-O3", *source, *self.gpu, *libraries]

    def _build_device_runtime(self) -> list[str]:
        """Adapts LLVM 19's runtime to clang 22, and returns the flags that use it."""
        old = NVIDIA / f"openmp/libomptarget-nvptx-{self.arch}.bc"
        if not old.exists():
            known = sorted(path.stem.rpartition("-")[2] for path in old.parent.glob("*.bc"))
            advice = f"There is one for {' '.join(known)}." if known else "Run `make setup-gpu`."
            raise BundleError(f"no device runtime for {self.arch}. {advice}")
        runtime = self.work / "runtime.bc"
        output(self.bindir / "llvm-link", old, SOURCES / "parallel.ll", "-o", runtime)
        output(self.bindir / "llvm-ar", "rcs", self.work / "libompdevice.a", runtime)
        return [f"--libomptarget-nvptx-bc-path={runtime}", "-Xoffload-linker", f"-L{self.work}"]

    def _build_scheduler(self) -> list[str]:
        """Returns the flags that link it. As under lit, it delays copies, so a late wait shows."""
        scheduler = self.work / "scheduler.o"
        output(self.clang, "-O1", "-fPIC", "-c", SCHEDULER, "-o", scheduler)
        wrapped = re.findall(r"__wrap_(\w+)", output(self.bindir / "llvm-nm", scheduler))
        return [f"-I{SCHEDULER.parent}", str(scheduler), *(f"-Wl,--wrap={n}" for n in wrapped)]

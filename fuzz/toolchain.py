"""LLVM's programs, and running a command under a time limit."""

import os
import shlex
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Only a hang takes this long.
COMPILE_SECONDS = 300


@dataclass(frozen=True)
class Finished:
    command: str
    # None if it ran out of time.
    status: int | None
    stdout: str
    stderr: str

    @property
    def ending(self) -> str:
        if self.status is None:
            return "no end"
        return f"exit status {self.status}" if self.status >= 0 else f"signal {-self.status}"

    @property
    def fault(self) -> str | None:
        """What went wrong, if this is a compilation."""
        if "internal error" in self.stderr:
            return "internal error"
        return self.ending if self.status != 0 else None


def run(command: Sequence[str | Path], folder: Path, seconds: int = COMPILE_SECONDS) -> Finished:
    # Idle OpenMP threads must not spin on a loaded machine.
    threads = {"OMP_WAIT_POLICY": "passive", "OMP_NUM_THREADS": "3"}
    environment = {**threads, "FERRITE_CHECK": "1", **os.environ}
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        errors="backslashreplace",
        start_new_session=True,
    ) as child:
        try:
            (stdout, stderr), status = child.communicate(timeout=seconds), child.returncode
        except subprocess.TimeoutExpired:
            # A compiler driver has children of its own.
            os.killpg(child.pid, signal.SIGKILL)
            (stdout, stderr), status = child.communicate(), None
    return Finished(shlex.join(map(str, command)), status, stdout, stderr)


@dataclass(frozen=True)
class Toolchain:
    bindir: Path
    libdir: Path
    plugin: Path
    # The user's, for every build of a generated program.
    flags: list[str]
    # The user's, for the plugin.
    options: list[str]

    @staticmethod
    def find(plugin: Path, flags: list[str], options: list[str]) -> "Toolchain":
        llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
        answer = subprocess.check_output([llvm_config, "--bindir", "--libdir"], text=True)
        bindir, libdir = map(Path, answer.splitlines())
        return Toolchain(bindir, libdir, plugin.resolve(), flags, options)

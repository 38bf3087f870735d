"""Runs a command under a time limit, and measures what it used."""

import os
import select
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Finished:
    output: str
    cpu_seconds: float
    peak_mib: float


class CommandError(Exception):
    def __init__(self, summary: str, details: str) -> None:
        super().__init__(f"{summary}: {details}")
        self.summary = summary


def run(
    command: Sequence[str | Path], limit_seconds: int, environment: Mapping[str, str] | None = None
) -> Finished:
    """`environment` adds to this process's own. The output is stdout and stderr together."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        child = subprocess.Popen(
            command, stdout=log, stderr=log, env={**os.environ, **(environment or {})}
        )
        timed_out = not _ends_within(child.pid, limit_seconds)
        if timed_out:
            os.kill(child.pid, signal.SIGKILL)
        # Popen.wait would discard the child's resource usage.
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()

    if child.returncode != 0:
        summary = f"over {limit_seconds} s" if timed_out else "failed"
        line = shlex.join(map(str, command))
        raise CommandError(summary, f"{line} (status {child.returncode})\n{output}".strip())
    return Finished(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def _ends_within(pid: int, seconds: int) -> bool:
    """Waits without reaping the process."""
    descriptor = os.pidfd_open(pid)
    try:
        return bool(select.select([descriptor], [], [], seconds)[0])
    finally:
        os.close(descriptor)

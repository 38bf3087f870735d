"""Checks that a program prints the same with and without Ferrite. This is lit's %same.

Usage: same.py <plugin> <prefix for output files> <source> [compiler flags...]

Prints the compiler's remarks, then what the Ferrite build wrote to stderr (its trace), for
FileCheck. The two executables stay behind as <prefix>.plain and <prefix>.ferrite.

A .f90 source is built with flang, and takes the same spelling of Ferrite's options.

With --target=<triple>, the program is built for that architecture's baseline. If the host has
another architecture, the program is linked statically and runs under qemu-user.
"""

import difflib
import platform
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

TIMEOUT_SECONDS = 300
DEFAULT_FLAGS = ["-O3", "-I", str(Path(__file__).parent)]
CROSS_LINK_FLAGS = ["-fuse-ld=lld", "-static"]
LIBRARIES = ["-lm", "-pthread"]
REMARK_FLAGS = ["-Rpass=ferrite", "-Rpass-missed=ferrite"]
VERIFIER_FLAGS = ["-fverify-intermediate-code", "-Xclang", "-llvm-verify-each"]
CLANG_FLAGS = ["-fno-caret-diagnostics", *VERIFIER_FLAGS]


def without_ferrite_options(flags: list[str]) -> list[str]:
    """Drops Ferrite's options, and the flags that forward them: plain clang rejects them."""
    kept: list[str] = []
    for flag in flags:
        if not flag.startswith("-ferrite-"):
            kept.append(flag)
        elif kept[-3:] == ["-Xclang", "-mllvm", "-Xclang"]:
            del kept[-3:]
        elif kept[-1:] == ["-mllvm"]:
            del kept[-1:]
    return kept


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command, capture_output=True, errors="backslashreplace", timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        sys.exit(f"same: no end after {TIMEOUT_SECONDS} s: {shlex.join(command)}")


def is_fortran(source: str) -> bool:
    return source.endswith(".f90")


def target_architecture(flags: Sequence[str]) -> str | None:
    triples = [flag.removeprefix("--target=") for flag in flags if flag.startswith("--target=")]
    return triples[-1].split("-")[0] if triples else None


def emulator(flags: Sequence[str]) -> list[str]:
    """What goes before the program's name in a command that runs it."""
    architecture = target_architecture(flags)
    return [] if architecture in (None, platform.machine()) else [f"qemu-{architecture}"]


def target_flags(flags: Sequence[str]) -> list[str]:
    if target_architecture(flags) is None:
        return ["-march=native"]
    return CROSS_LINK_FLAGS if emulator(flags) else []


def compiler(source: str, flags: list[str], executable: str) -> list[str]:
    flags = [*target_flags(flags), *flags]
    if not is_fortran(source):
        return ["clang++" if source.endswith(".cpp") else "clang", *DEFAULT_FLAGS, source, *flags]
    modules = Path(f"{executable}.modules")
    modules.mkdir(exist_ok=True)
    flags = ["-Xflang" if flag == "-Xclang" else flag for flag in flags]
    return ["flang", *DEFAULT_FLAGS, "-module-dir", str(modules), source, *flags]


def build(source: str, flags: list[str], executable: str) -> str:
    """Returns the compiler's diagnostics."""
    command = [*compiler(source, flags, executable), *LIBRARIES, "-o", executable]
    result = run(command)
    if result.returncode != 0 or "internal error" in result.stderr:
        sys.exit(f"same: the build failed: {shlex.join(command)}\n{result.stderr}")
    return result.stderr


def outcome(result: subprocess.CompletedProcess[str]) -> list[str]:
    """All that the two builds must agree on, as lines for a diff."""
    status = result.returncode
    ending = f"exit status {status}" if status >= 0 else signal.strsignal(-status)
    return [*result.stdout.splitlines(keepends=True), f"[{ending}]\n"]


def main(plugin: str, prefix: str, source: str, *flags: str) -> None:
    plain_path, ferrite_path = f"{prefix}.plain", f"{prefix}.ferrite"
    plugin_flags = [f"-fpass-plugin={plugin}", *REMARK_FLAGS]
    if not is_fortran(source):
        plugin_flags += CLANG_FLAGS
    build(source, without_ferrite_options(list(flags)), plain_path)
    remarks = build(source, [*plugin_flags, *flags], ferrite_path)

    plain, ferrite = (run([*emulator(flags), path]) for path in (plain_path, ferrite_path))
    print(remarks, ferrite.stderr, sep="", end="")

    diff = "".join(difflib.unified_diff(outcome(plain), outcome(ferrite), plain_path, ferrite_path))
    if diff:
        sys.exit(f"same: the two builds differ\n{diff}")
    if plain.returncode != 0:
        sys.exit(f"same: both builds fail\n{''.join(outcome(plain))}")
    if not plain.stdout:
        sys.exit("same: the program prints nothing, so nothing was compared")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])

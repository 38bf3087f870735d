#!/usr/bin/env python3
"""Packs the offload tests and benchmarks for a machine that has only an NVIDIA driver."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

import bundle_libraries
import bundle_programs
import process
from bundle_compiler import HOST, SOURCES, BundleCompiler, BundleError, UnportableError
from bundle_programs import ROOT, Program

LIMIT_MIB = 60
PACK_LIMIT_SECONDS = 1800


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only programs with one of these in their names")
    parser.add_argument("--arch", default="sm_90", help=f"such as sm_80, or {HOST}")
    parser.add_argument("--plugin", type=Path, default=ROOT / "target/release/libferrite.so")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist")
    parser.add_argument("--no-archive", action="store_true", help="only make the folder")
    arguments = parser.parse_args()
    if not re.fullmatch(rf"{HOST}|sm_\w+", arguments.arch):
        parser.error(f"the architecture is {arguments.arch}, but must be {HOST} or like sm_90")
    if not arguments.plugin.exists():
        parser.error(f"{arguments.plugin} is missing; run `make` first")
    return arguments


def assemble(compiler: BundleCompiler, programs: list[Program], bundle: Path) -> None:
    if bundle.exists():
        shutil.rmtree(bundle)
    bundle.mkdir(parents=True)
    compiler.build_probe(bundle / "probe")
    lines = []
    for number, program in enumerate(programs, 1):
        print(f"[{number}/{len(programs)}] {program.name}", flush=True)
        try:
            compiler.build(program, bundle / "bin" / program.name)
            lines.append(f"{program.kind.value} {program.name} {program.argument}\n")
        except UnportableError as error:
            print(f"Skipped, does not build without the plugin either: {error}")
    executables = [path for path in bundle.rglob("*") if path.is_file()]
    bundle_libraries.collect(executables, compiler.libdir, bundle)
    compiler.build_aliases(bundle / "lib")
    (bundle / "programs").write_text("".join(lines))
    (bundle / "arch").write_text(f"{compiler.arch}\n")
    shutil.copy(SOURCES / "run.sh", bundle)


def pack(bundle: Path) -> None:
    archive = bundle.with_suffix(".tar.xz")
    command: list[str | Path] = ["tar", "--create", "--xz", "--dereference", "--sort=name"]
    command += ["--owner=0", "--group=0", "--file", archive, "-C", bundle.parent, bundle.name]
    process.run(command, PACK_LIMIT_SECONDS, {"XZ_OPT": "-6"})
    size = archive.stat().st_size / 2**20
    print(f"{archive}: {size:.1f} MiB")
    if size >= LIMIT_MIB:
        raise BundleError(f"the archive must be under {LIMIT_MIB} MiB")


def main() -> None:
    arguments = parse_arguments()
    programs, skipped = bundle_programs.find(arguments.words)
    for reason, names in skipped.items():
        print(f"Skipped, {reason}: {', '.join(names)}")
    if not programs:
        raise BundleError("no program to build")
    bundle = arguments.out.resolve() / f"ferrite-gpu-{arguments.arch}"
    with tempfile.TemporaryDirectory() as work:
        compiler = BundleCompiler(arguments.arch, arguments.plugin.resolve(), Path(work))
        assemble(compiler, programs, bundle)
    if not arguments.no_archive:
        pack(bundle)


if __name__ == "__main__":
    try:
        main()
    except (BundleError, process.CommandError) as error:
        sys.exit(f"bundle: {error}")

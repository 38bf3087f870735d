#!/usr/bin/env python3
"""Measures Ferrite against plain -O3, Polly and other peers, and checks every result."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import chart
import compilation
import constants
import host
import measure
import ports
import report
import shapes
import transfers
from ispc_compiler import Ispc, UnavailableError
from measure import Compiler, Program
from process import CommandError
from suite import (
    ROOT,
    Configuration,
    Kernel,
    find_hazards,
    find_kernels,
    find_offload_programs,
    find_ports,
    find_struct_programs,
    is_chosen,
)

OUT = ROOT / "target" / "bench"
CONFIGURATION_NAMES = ", ".join(configuration.value for configuration in Configuration)


def configuration_list(text: str) -> list[Configuration]:
    try:
        return [Configuration(name) for name in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"choose from {CONFIGURATION_NAMES}") from None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("filters", nargs="*", help="keep the programs whose names or folders contain one of these")
    add(
        "--only",
        type=configuration_list,
        default=list(Configuration),
        metavar="LIST",
        help=f"comma-separated, from {CONFIGURATION_NAMES}; plain always runs once, for its bits",
    )
    add("--rounds", type=int, default=3, help="runs of each program (default: %(default)s)")
    add("--scale", type=float, default=1.0, help="multiplies the sizes (default: %(default)s)")
    add("--seed", type=int, default=1, help="of the random shapes (default: %(default)s)")
    add("--shapes", type=int, default=2500, help="how many of those (default: %(default)s)")
    add("--march", default="native", help="the target processor (default: %(default)s)")
    add("--plugin", type=Path, default=ROOT / "target/release/libferrite.so", help="another build")
    add(
        "--chart",
        type=Path,
        default=OUT / "speedups.svg",
        metavar="PATH",
        help="where to draw the speed-ups over -O3 (default: target/bench/speedups.svg)",
    )

    arguments = parser.parse_intermixed_args()
    if min(arguments.rounds, arguments.shapes) < 1:
        parser.error("--rounds and --shapes must be at least 1")
    if not 0.01 <= arguments.scale <= 20:
        parser.error("--scale must lie between 0.01 and 20")
    if any(c.uses_plugin for c in arguments.only) and not arguments.plugin.exists():
        parser.error(f"{arguments.plugin} is missing; run `make` first")
    if arguments.chart.is_dir():
        parser.error(f"--chart needs a file's name, but {arguments.chart} is a directory")
    return arguments


def ask_llvm_config(option: str) -> str:
    llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
    return subprocess.check_output([llvm_config, option], text=True).strip()


def make_compiler(arguments: argparse.Namespace) -> Compiler:
    OUT.mkdir(parents=True, exist_ok=True)
    flags = ["-O3", f"-march={arguments.march}", f"-DSCALE_PERCENT={round(arguments.scale * 100)}"]
    clang = Path(ask_llvm_config("--bindir")) / "clang"
    libdir = Path(ask_llvm_config("--libdir"))
    return Compiler(clang, libdir, flags, arguments.plugin.resolve(), OUT)


def find_ispc(compiler: Compiler, kernels: list[Kernel], only: list[Configuration]) -> Ispc | None:
    """Returns None if no program needs ISPC, or if it cannot be used."""
    if Configuration.ISPC not in only or not any(k.supports(Configuration.ISPC) for k in kernels):
        return None
    try:
        return Ispc.find(compiler.clang, compiler.flags)
    except UnavailableError as reason:
        print(f"ISPC is left out: {reason}.", file=sys.stderr)
        return None


def run_programs(programs: list[Program], arguments: argparse.Namespace) -> host.OpenBlas | None:
    """Returns how OpenBLAS was set up, if any program uses it."""
    with_blas = [p for p in programs if p.configuration is Configuration.OPENBLAS and not p.error]
    openblas = host.configure_openblas(with_blas[0].executable) if with_blas else None
    chosen = [program for program in programs if program.configuration in arguments.only]
    for number in range(1, arguments.rounds + 1):
        measure.run_round(
            f"round {number} of {arguments.rounds}",
            programs if number == 1 else chosen,
            openblas.environment if openblas else {},
        )
    return openblas


def main() -> int:
    arguments = parse_arguments()
    kernels = find_kernels(arguments.filters)
    with_ferrite = Configuration.FERRITE in arguments.only
    hazard_sources = find_hazards(arguments.filters) if with_ferrite else []
    offload_sources = find_offload_programs(arguments.filters) if with_ferrite else []
    port_sources = find_ports(arguments.filters) if with_ferrite else []
    struct_sources = find_struct_programs(arguments.filters) if with_ferrite else []
    times_compiler = with_ferrite and is_chosen("compilation/", arguments.filters)
    times_shapes = with_ferrite and shapes.is_wanted(arguments.filters)
    sources = [*hazard_sources, *offload_sources, *port_sources, *struct_sources]
    if not (kernels or sources or times_compiler or times_shapes):
        sys.exit(f"no program's name contains {' or '.join(arguments.filters)}")

    compiler = make_compiler(arguments)
    configurations = [c for c in Configuration if c in (Configuration.PLAIN, *arguments.only)]
    ispc = find_ispc(compiler, kernels, arguments.only)
    configurations = [c for c in configurations if ispc or c is not Configuration.ISPC]
    programs = measure.build_programs(compiler, kernels, configurations, ispc)
    hazards = measure.compile_hazards(compiler, hazard_sources)
    openblas = run_programs(programs, arguments)
    measure.check_results(programs)

    conditions = (
        f"{host.cpu_name()}, clang {ask_llvm_config('--version')}, -O3 -march={arguments.march}, "
        f"sizes times {arguments.scale:g}, best of {arguments.rounds}."
    )
    print(conditions)
    if openblas:
        print(f"OpenBLAS: {openblas.description}.")
    if ispc:
        print(f"ISPC: {ispc.describe()}.")
    if programs:
        report.print_kernel_tables(programs)
        report.print_thread_table(programs)
    if drawing := chart.draw(programs, conditions):
        arguments.chart.parent.mkdir(parents=True, exist_ok=True)
        arguments.chart.write_text(drawing, encoding="utf-8")
        print(f"\nThe chart of speed-ups is in {arguments.chart}.")
    if hazards:
        report.print_hazard_table(hazards)

    problems = [program.problem for program in programs if program.problem]
    problems += [f"{h.name}: {h.outcome}" for h in hazards if isinstance(h.outcome, CommandError)]
    if offload_sources:
        problems += transfers.run(compiler, offload_sources, arguments.rounds)
    if port_sources:
        problems += ports.run(compiler, port_sources, arguments.rounds)
    if struct_sources:
        problems += constants.run(compiler, struct_sources, arguments.rounds)
    if times_shapes:
        problems += shapes.run(
            compiler, arguments.filters, arguments.rounds, arguments.seed, arguments.shapes
        )
    if times_compiler:
        compilation.run(compiler, arguments.rounds)
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return int(bool(problems))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CommandError as error:
        sys.exit(f"error: {error}")

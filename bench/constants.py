"""Measures ferrite-constants: run time, GPU assembly, and how its own time grows."""

import re
from pathlib import Path

import process
from measure import COMPILE_LIMIT_SECONDS, RUN_LIMIT_SECONDS, Compiler
from report import print_table

FIELD_COUNTS = (1_000, 2_000, 5_000, 10_000)

# For each GPU: its flags, what gives the scratch bytes, and what an instruction looks like.
GPUS = {
    "amdgcn": (
        ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib"],
        r"; ScratchSize: (\d+)",
        r"^\t[a-z]",
    ),
    "nvptx64": (
        ["--target=nvptx64-nvidia-cuda", "-march=sm_80", "--cuda-feature=+ptx78"],
        r"__local_depot\d+\[(\d+)\]",
        r"^\t[a-z@]",
    ),
}


def run(compiler: Compiler, sources: list[Path], rounds: int) -> list[str]:
    """Prints the tables, and returns what went wrong."""
    variants = [[], [f"-fpass-plugin={compiler.plugin}"]]
    problems = _print_run_times(compiler, sources, variants, rounds)
    problems += _print_gpu_code(compiler, sources, variants)
    _print_growth(compiler, rounds)
    return problems


def _print_run_times(
    compiler: Compiler, sources: list[Path], variants: list[list[str]], rounds: int
) -> list[str]:
    lines, problems = [], []
    for source in sources:
        executables = [compiler.out / f"{source.stem}.{name}" for name in ("plain", "ferrite")]
        for flags, executable in zip(variants, executables, strict=True):
            compiler.compile(source, flags, executable.name)
            compiler.link([executable.name], [], executable)
        runs = [
            [process.run([e], RUN_LIMIT_SECONDS).output.split() for e in executables]
            for _ in range(rounds)
        ]
        plain, ferrite = (min(float(each[side][0]) for each in runs) for side in (0, 1))
        lines.append(
            [source.stem, f"{plain * 1e3:.2f}", f"{ferrite * 1e3:.2f}", f"{plain / ferrite:.2f}x"]
        )
        if len({digest for each in runs for _, digest in each}) != 1:
            problems.append(f"{source.stem}: the results differ")
    print_table("Constants: run time (ms)", ["Program", "-O3", "Ferrite", "vs -O3"], lines)
    return problems


def _print_gpu_code(
    compiler: Compiler, sources: list[Path], variants: list[list[str]]
) -> list[str]:
    lines, problems = [], []
    for source in sources:
        for gpu, (target, scratch, instruction) in GPUS.items():
            command: list[str | Path] = [compiler.clang, "-O3", *target, "-S", source, "-o", "-"]
            texts = [
                process.run([*command, *flags], COMPILE_LIMIT_SECONDS).output for flags in variants
            ]
            scratches = [sum(map(int, re.findall(scratch, text))) for text in texts]
            counts = [len(re.findall(instruction, text, re.MULTILINE)) for text in texts]
            lines.append([f"{source.stem}, {gpu}", *map(str, scratches + counts)])
            if scratches[1] > scratches[0]:
                problems.append(f"{source.stem}: more scratch memory on {gpu}")
    header = ["Program", "Scratch bytes", "with Ferrite", "Instructions", "with Ferrite"]
    print_table("Constants: GPU assembly", header, lines)
    return problems


def _print_growth(compiler: Compiler, rounds: int) -> None:
    lines = []
    for fields in FIELD_COUNTS:
        source = compiler.out / f"fields-{fields}.c"
        source.write_text(_struct_program(fields))
        flags = [f"-fpass-plugin={compiler.plugin}", "-ftime-report"]
        runs = [compiler.compile(source, flags, source.stem) for _ in range(rounds)]
        own, whole = (
            min(_pass_seconds(each.output) for each in runs),
            min(each.cpu_seconds for each in runs),
        )
        lines.append(
            [
                str(fields),
                f"{own * 1e3:.1f}",
                f"{own / fields * 1e6:.1f}",
                f"{whole * 1e3:.0f}",
                f"{own / whole:.1%}",
            ]
        )
    header = ["Fields", "Pass (ms)", "For a field (us)", "Compilation (ms)", "Share"]
    print_table("Constants: the pass's own time", header, lines)


def _struct_program(fields: int) -> str:
    """Every field is stored, and read after a store at a run-time index. Each tenth is tested."""
    members = "".join(f"  int f{k};\n" for k in range(fields))
    stores = "".join(f"  s.f{k} = {k % 7};\n" for k in range(fields))
    uses = "".join(
        f"  sum = sum * 3 + s.f{k};\n"
        if k % 10
        else f"  if (s.f{k} == 1) s.table[sum & 15] = sum;\n"
        for k in range(fields)
    )
    return (
        f"struct settings {{\n{members}  unsigned table[16];\n}};\n"
        f"unsigned f(unsigned i, unsigned sum) {{\n  struct settings s;\n{stores}"
        f"  s.table[i & 15] = sum;\n{uses}  return sum + s.table[i >> 4 & 15];\n}}\n"
    )


def _pass_seconds(time_report: str) -> float:
    """The last figure of a line is its wall time."""
    return sum(map(float, re.findall(r"([\d.]+) \( *[\d.]+%\)\s+ferrite-constants", time_report)))

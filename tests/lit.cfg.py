"""Configuration of the lit suite. `--param plugin=<path>` tests another build of the plugin."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
target = tests.parent / "target"

config.name = "Ferrite"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = str(tests)
config.test_exec_root = str(target / "lit")

llvm_config = os.environ.get("LLVM_CONFIG", "llvm-config-22")
llvm_bin = subprocess.check_output([llvm_config, "--bindir"], text=True).strip()
llvm_lib = subprocess.check_output([llvm_config, "--libdir"], text=True).strip()
config.environment["PATH"] = os.pathsep.join([llvm_bin, config.environment["PATH"]])
config.environment["FERRITE_CHECK"] = "1"
# Most tests are about one stage, and not about the last word on a nest.
config.environment["FERRITE_REMARKS"] = "all"

# For the tests that run cargo. The build has fetched all that they need.
for tool in ("cargo", "rustup"):
    variable = f"{tool.upper()}_HOME"
    config.environment[variable] = os.environ.get(variable, str(Path.home() / f".{tool}"))
config.environment["CARGO_NET_OFFLINE"] = "true"
config.environment["LLVM_CONFIG"] = str(Path(llvm_bin) / "llvm-config")

library = Path(lit_config.params.get("plugin", target / "release" / "libferrite.so")).resolve()
if not library.exists():
    lit_config.fatal(f"{library} is missing; run `make` first")

# An earlier clang reads its options before it loads a pass plugin.
if not subprocess.check_output([llvm_config, "--version"], text=True).startswith("22."):
    config.environment["CCC_OVERRIDE_OPTIONS"] = f"#^-fplugin={library}"

plugin = shlex.quote(str(library))
same = shlex.join([sys.executable, str(tests / "support" / "same.py")])
hot_loop = shlex.join([sys.executable, str(tests / "support" / "hot_loop.py")])
# A command that also links would hand a bare -mllvm to the linker.
option = "-Xclang -mllvm -Xclang -ferrite"
aarch64 = "--target=aarch64-linux-gnu"


def printer(name: str) -> str:
    """Prints the model of a C or C++ test's own source. Options that follow go to opt."""
    clang = "clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm"
    simplify = "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)"
    passes = f"inferattrs,{simplify},cgscc(function-attrs),function(print<ferrite-{name}>)"
    return f"{clang} -I %S/../support %s -o - | %opt -passes='{passes}' -disable-output"


def runs_aarch64() -> bool:
    """Whether %same can link an AArch64 program and run it, natively or under qemu-user."""
    if platform.machine() == "aarch64":
        return True
    ask = [Path(llvm_bin) / "clang", aarch64]
    libraries = (
        subprocess.check_output([*ask, f"-print-file-name={name}"], text=True).strip()
        for name in ("libc.a", "libgcc.a")
    )
    has_emulator = shutil.which("qemu-aarch64", path=config.environment["PATH"]) is not None
    return has_emulator and all(Path(path).is_absolute() for path in libraries)


config.substitutions += [
    ("%aarch64", aarch64),
    # On AArch64, plain -O3 vectorizes a dot product in order, and fuses only in the remainder loop.
    ("%always-fused", "-Xclang -mllvm -Xclang -force-ordered-reductions=false"),
    ("%hot-loop", hot_loop),
    ("%scops", printer("scops")),
    ("%forwarding", printer("forwarding")),
    ("%plugin", plugin),
    ("%product", shlex.quote(str(tests / "support" / "product.c"))),
    ("%root", shlex.quote(str(tests.parent))),
    ("%llvm-share", shlex.quote(str(Path(llvm_bin).parent / "share"))),
    ("%ferrite", f"clang -fpass-plugin={plugin}"),
    ("%libomp", f"-fopenmp -Wl,-rpath,{shlex.quote(llvm_lib)}"),
    ("%opt", f"opt -load-pass-plugin={plugin}"),
    ("%force", f"{option}-force"),
    ("%profile", f"{option}-profile"),
    ("%trace", f"{option}-trace"),
    ("%disable=", f"{option}-disable="),
    ("%same", f"{same} {plugin} %t"),
]

if platform.machine() == "x86_64":
    cpu_flags = set(Path("/proc/cpuinfo").read_text().split())
    config.available_features |= {"x86_64"} | (cpu_flags & {"avx2", "avx512f", "avx512_vbmi2"})
    if shutil.which("qemu-x86_64"):
        config.available_features.add("qemu-x86_64")

if "AArch64" in subprocess.check_output([llvm_config, "--targets-built"], text=True).split():
    config.available_features.add("compiles-aarch64")
    if runs_aarch64():
        config.available_features.add("runs-aarch64")

if shutil.which("dpkg-deb"):
    config.available_features.add("dpkg")
if shutil.which("opt-14"):
    config.available_features.add("llvm14")
if shutil.which("clang-19") and shutil.which("llvm-config-19"):
    config.available_features.add("llvm19")
for version in (20, 21):
    if (target / "conda" / f"llvm{version}" / "installed").exists():
        config.available_features.add(f"llvm{version}")
if "LLVM version: 22." in subprocess.check_output(["rustc", "-vV"], text=True):
    config.available_features.add("rustc-fits")

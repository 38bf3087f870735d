"""Collects the shared libraries that the programs of a bundle load."""

import re
from pathlib import Path

import process
from bundle_compiler import BundleError
from measure import COMPILE_LIMIT_SECONDS

# They only work with their own loader. The driver's library may need any of them.
GLIBC = ("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1")


def collect(executables: list[Path], llvm_libdir: Path, bundle: Path) -> None:
    """Fills `lib` and `glibc` with symbolic links, which the archive replaces by their files."""
    command: list[str | Path] = ["ldd", *executables]
    environment = {"LD_LIBRARY_PATH": str(llvm_libdir), "LC_ALL": "C"}
    listing = process.run(command, COMPILE_LIMIT_SECONDS, environment).output
    if missing := set(re.findall(r"(\S+) => not found", listing)):
        raise BundleError(f"libraries were not found: {' '.join(sorted(missing))}")
    found = {name: Path(path) for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing)}
    links = {f"lib/{name}": path for name, path in found.items() if name not in GLIBC}
    links |= {f"glibc/{name}": found["libc.so.6"].with_name(name) for name in GLIBC}
    links["glibc/ld.so"] = Path(re.findall(r"^\t(/\S+) \(0x", listing, re.MULTILINE)[0])
    for name, path in links.items():
        (bundle / name).parent.mkdir(exist_ok=True)
        (bundle / name).symlink_to(path.resolve())

"""What a generator tells the fuzzer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from choices import Choices

# In a case that may compute what it never uses. That goes with its exception flags.
DEAD_CODE = "/* Some results may be unused. */"


@dataclass(frozen=True)
class Settings:
    """How one file is built."""

    # For the builds with and without the plugin alike.
    flags: list[str]
    # Ferrite's own, such as -ferrite-threads.
    options: list[str] = field(default_factory=list)
    # Whether the plugin also builds it without -ferrite-force.
    builds_default: bool = True
    # The source is compiled once for each entry, last first, with PART defined as its index.
    # An entry says whether that translation unit gets the plugin. Part 0 has the cases themselves.
    parts: tuple[bool, ...] = (True,)


@dataclass(frozen=True)
class Kind:
    name: str
    # .c, .cpp or .F90
    suffix: str
    cases_per_file: int
    # A case counts as transformed if this pass has a remark on it.
    remarks: str
    # A pattern for what -ferrite-trace prints when the new code really runs, if the pass traces.
    ran: str | None
    # The start of each file. Headers in fuzz/include can be included.
    prelude: str
    # Takes a name, and returns source that defines `void <name>(void)` with C linkage. That runs in
    # a process of its own, and prints all its results. Other global names start with the name.
    case: Callable[[Choices, str], str]
    settings: Callable[[Choices], Settings]
    # If only some of the pass's remarks count, how they start. A failure says if it had one.
    remark_start: str = ""
    # C files that are built without the plugin, and linked into the program or its device image.
    host_support: tuple[Path, ...] = ()
    device_support: tuple[Path, ...] = ()

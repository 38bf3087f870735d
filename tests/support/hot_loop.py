"""Prints the hot loop of the assembly on stdin, for FileCheck. This is lit's %hot-loop.

Usage: hot_loop.py <mnemonic>

The hot loop is the one that has the instruction most often, of those that are one basic block.
"""

import re
import sys

# A label, lines that start no other block, and a branch back to the label.
ONE_BLOCK_LOOP = re.compile(r"^(\.LBB\w+):.*\n(?:\s.*\n)*?\t.*\s\1$", re.MULTILINE)


def main(mnemonic: str) -> None:
    def occurrences(loop: str) -> int:
        return loop.count(f"\t{mnemonic}\t")

    loops = (match[0] for match in ONE_BLOCK_LOOP.finditer(sys.stdin.read()))
    hottest = max(loops, key=occurrences, default="")
    if not occurrences(hottest):
        sys.exit(f"hot_loop: no loop of one block has {mnemonic}")
    print(hottest)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

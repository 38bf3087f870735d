"""Prints a C program of functions that fill, overwrite and read stack structs.

Usage: generate.py <seed> <functions>

The program has no undefined behaviour: each struct starts initialized, each index is in bounds,
arithmetic is unsigned, and other types are accessed through memcpy. Function N names its struct
`sN`, so that remarks show which functions were transformed.
"""

import random
import sys

FIELDS = 24
TYPES = ("uint8_t", "uint16_t", "uint32_t", "uint64_t")
PRELUDE = """\
#include "check.h"
#include <string.h>
#define OPAQUE static __attribute__((noinline, optnone, unused))
#define NOESCAPE __attribute__((noescape))
static unsigned char *kept;
OPAQUE void keep(void *p) { kept = p; }
OPAQUE void change_kept(unsigned i) { if (kept) kept[i & 63]++; }
OPAQUE void change(NOESCAPE void *p, unsigned i) { ((unsigned char *)p)[i & 63]++; }
static NOINLINE unsigned peek(const void *p, unsigned i) {
  return ((const unsigned char *)p)[i & 63];
}"""


class Function:
    """One function, with a struct type of its own that has no padding."""

    def __init__(self, rng: random.Random, number: int):
        self.rng, self.number = rng, number
        self.s, self.type = f"s{number}", f"struct t{number}"
        self.members = [f"uint32_t f{k};" for k in range(FIELDS)]
        self.members += ["uint32_t table[16];", "uint8_t bytes[8];", "uint16_t halves[4];"]
        self.members += ["struct { uint32_t x, y; } items[4];"]
        rng.shuffle(self.members)
        self.size = 4 * FIELDS + 64 + 8 + 8 + 32
        # Some functions write nothing but constants, so that their slots can become tables.
        self.only_constants = rng.random() < 0.25

    def constant(self) -> str:
        return f"{self.rng.choice((0, 1, 2, 3, 255, self.rng.getrandbits(32)))}u"

    def field(self) -> str:
        return f"{self.s}.f{self.rng.randrange(FIELDS)}"

    def index(self, count: int, fixed: bool) -> str:
        if fixed:
            return str(self.rng.randrange(count))
        shifted = f"(i >> {self.rng.randrange(8)})"
        return self.rng.choices(
            [
                f"{shifted} & {count - 1}",
                f"{shifted} % {self.rng.randint(1, count)}",
                f"{count // 2} + ({shifted} & {count // 2 - 1})",
                f"{self.field()} & {count - 1}",
                f"(unsigned)opaque({shifted} % {count})",
                f"opaque({shifted} % {count})",
            ],
            [8, 3, 3, 4, 1, 1],
        )[0]

    def place(self, fixed: bool = False) -> str:
        if self.rng.random() < 0.5:
            return self.field()
        member, count = self.rng.choice(
            [
                ("table[{}]", 16),
                ("bytes[{}]", 8),
                ("halves[{}]", 4),
                ("items[{}].x", 4),
                ("items[{}].y", 4),
            ]
        )
        return f"{self.s}.{member.format(self.index(count, fixed or self.rng.random() < 0.3))}"

    def value(self) -> str:
        return self.rng.choice([self.constant(), self.constant(), "i", f"{self.place()} + 1u"])

    def span(self, size: int) -> str:
        return f"(char *)&{self.s} + {self.rng.randint(0, self.size - size)}"

    def read(self) -> str:
        if self.rng.random() < 0.8:
            return f"h = h * 31 + {self.place()};"
        width = self.rng.randrange(len(TYPES))
        copy = f"memcpy(&v, {self.span(1 << width)}, sizeof v);"
        return f"{{ {TYPES[width]} v; {copy} h = h * 31 + v; }}"

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth + 1) for _ in range(self.rng.randint(1, 3)))

    def statement(self, depth: int = 0) -> str:
        rng, s = self.rng, self.s
        size = rng.randint(1, 40)
        condition = rng.choice([f"i & {1 << rng.randrange(8)}", f"{self.field()} < 2"])
        simple = [
            (25, self.read()),
            (25, f"{self.place()} = ({self.value()}) & 255;"),
            (8, f"{self.field()} = {self.value()};"),
            (3, f"if (i < 16) {s}.table[i] = {self.value()};"),
            (4, f"memset({self.span(size)}, {rng.choice(('0', '7', 'i'))}, {size});"),
            (1, f"memset({self.span(8)}, 1, i & 7);"),
            (3, f"memcpy({self.span(size)}, (const char *)&initial{self.number} + 3, {size});"),
            (3, f"memmove({self.span(size)}, {self.span(size)}, {size});"),
            (2, f"other = {s}; other.table[i & 15] = 5;"),
            (2, f"{s} = other;"),
            (3, f"*({condition} ? &{self.field()} : &{self.field()}) = {self.value()};"),
            (1, f"*({condition} ? &{self.field()} : &other.f0) = {self.value()};"),
            (2, f"h += *({condition} ? &{self.field()} : &other.f0);"),
            (2, f"h += peek(&{s}, i);"),
            (1, f"change(&{s}, i);"),
            (1, f"*(volatile uint32_t *)&{self.field()} += 1;"),
            (1, f"__atomic_fetch_add(&{self.field()}, 1, __ATOMIC_RELAXED);"),
            (0.2, f"keep(&{s});"),
            (2, "change_kept(i);"),
        ]
        if depth >= 2 or rng.random() < 0.8:
            weights, texts = zip(*simple, strict=True)
            return rng.choices(texts, weights)[0]
        if rng.random() < 0.6:
            return f"if ({condition}) {{ {self.block(depth)} }} else {{ {self.block(depth)} }}"
        count = rng.choice(["3", "(i & 3)", f"({self.field()} & 3)"])
        return f"for (unsigned n = 0; n < {count} && n < 3; n++) {{ {self.block(depth)} }}"

    def text(self) -> str:
        rng, s = self.rng, self.s
        initial = ", ".join(f".f{k} = {self.constant()}" for k in range(FIELDS))
        body = [f"{self.type} {s} = {rng.choice(('{0}', f'initial{self.number}'))}, other = {{0}};"]
        body += [f"{self.place(fixed=True)} = {rng.randrange(256)};" for _ in range(12)]
        if not self.only_constants:
            body += [self.statement() for _ in range(rng.randint(5, 20))]
        body += [self.read() for _ in range(12)]
        return "\n".join(
            [
                f"{self.type} {{ {' '.join(self.members)} }};",
                f'_Static_assert(sizeof({self.type}) == {self.size}, "no padding");',
                f"static const {self.type} initial{self.number} = {{{initial}}};",
                f"NOINLINE uint64_t function{self.number}(unsigned i) {{",
                *(f"  {line}" for line in ["uint64_t h = 0;", *body, "kept = 0;", "return h;"]),
                "}",
            ]
        )


def main(seed: int, count: int) -> None:
    rng = random.Random(seed)
    print(PRELUDE)
    for number in range(count):
        print(Function(rng, number).text())
    names = ", ".join(f"function{number}" for number in range(count))
    print(f"""\
uint64_t (*functions[])(unsigned) = {{{names}}};
int main(void) {{
  for (int f = 0; f < {count}; f++) {{
    uint64_t results[512];
    for (unsigned i = 0; i < 512; i++) results[i] = functions[f](i);
    printf("function%d", f), show("", results, sizeof results);
  }}
}}""")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]))

"""Generates functions that fill, overwrite and read stack structs.

They have no undefined behaviour: each struct starts initialized, each index is in bounds,
arithmetic is unsigned, and other types are accessed through memcpy.
"""

from collections.abc import Callable

from choices import Choices
from kind import Kind, Settings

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

    def __init__(self, choices: Choices, name: str) -> None:
        self.choices, self.name = choices, name
        self.type, self.initial = f"struct {name}_type", f"{name}_initial"
        self.members = [f"uint32_t f{k};" for k in range(FIELDS)]
        self.members += ["uint32_t table[16];", "uint8_t bytes[8];", "uint16_t halves[4];"]
        self.members += ["struct { uint32_t x, y; } items[4];"]
        self.members = choices.shuffled(self.members)
        self.size = 4 * FIELDS + 64 + 8 + 8 + 32
        # Some functions write nothing but constants, so that their slots can become tables.
        self.only_constants = choices.chance(0.25)

    def constant(self) -> str:
        return f"{self.choices.pick((0, 1, 2, 3, 255, self.choices.between(0, 2**32 - 1)))}u"

    def field(self) -> str:
        return f"s.f{self.choices.between(0, FIELDS - 1)}"

    def index(self, count: int, fixed: bool) -> str:
        if fixed:
            return str(self.choices.between(0, count - 1))
        shifted = f"(i >> {self.choices.between(0, 7)})"
        return self.choices.weighted(
            (8, f"{shifted} & {count - 1}"),
            (3, f"{shifted} % {self.choices.between(1, count)}"),
            (3, f"{count // 2} + ({shifted} & {count // 2 - 1})"),
            (4, f"{self.field()} & {count - 1}"),
            (1, f"(unsigned)opaque({shifted} % {count})"),
            (1, f"opaque({shifted} % {count})"),
        )

    def place(self, fixed: bool = False) -> str:
        if self.choices.chance(0.5):
            return self.field()
        member, count = self.choices.pick(
            [
                ("table[{}]", 16),
                ("bytes[{}]", 8),
                ("halves[{}]", 4),
                ("items[{}].x", 4),
                ("items[{}].y", 4),
            ]
        )
        return f"s.{member.format(self.index(count, fixed or self.choices.chance(0.3)))}"

    def value(self) -> str:
        return self.choices.pick([self.constant(), self.constant(), "i", f"{self.place()} + 1u"])

    def span(self, size: int) -> str:
        return f"(char *)&s + {self.choices.between(0, self.size - size)}"

    def read(self) -> str:
        if self.choices.chance(0.8):
            return f"h = h * 31 + {self.place()};"
        width = self.choices.between(0, len(TYPES) - 1)
        copy = f"memcpy(&v, {self.span(1 << width)}, sizeof v);"
        return f"{{ {TYPES[width]} v; {copy} h = h * 31 + v; }}"

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth + 1) for _ in range(self.choices.between(1, 3)))

    def statement(self, depth: int = 0) -> str:
        choices = self.choices
        size = choices.between(1, 40)
        condition = choices.pick([f"i & {1 << choices.between(0, 7)}", f"{self.field()} < 2"])
        simple: list[tuple[float, Callable[[], str]]] = [
            (25, self.read),
            (25, lambda: f"{self.place()} = ({self.value()}) & 255;"),
            (8, lambda: f"{self.field()} = {self.value()};"),
            (3, lambda: f"if (i < 16) s.table[i] = {self.value()};"),
            (4, lambda: f"memset({self.span(size)}, {choices.pick(('0', '7', 'i'))}, {size});"),
            (1, lambda: f"memset({self.span(8)}, 1, i & 7);"),
            (3, lambda: f"memcpy({self.span(size)}, (const char *)&{self.initial} + 3, {size});"),
            (3, lambda: f"memmove({self.span(size)}, {self.span(size)}, {size});"),
            (2, lambda: "other = s; other.table[i & 15] = 5;"),
            (2, lambda: "s = other;"),
            (3, lambda: f"*({condition} ? &{self.field()} : &{self.field()}) = {self.value()};"),
            (1, lambda: f"*({condition} ? &{self.field()} : &other.f0) = {self.value()};"),
            (2, lambda: f"h += *({condition} ? &{self.field()} : &other.f0);"),
            (2, lambda: "h += peek(&s, i);"),
            (1, lambda: "change(&s, i);"),
            (1, lambda: f"*(volatile uint32_t *)&{self.field()} += 1;"),
            (1, lambda: f"__atomic_fetch_add(&{self.field()}, 1, __ATOMIC_RELAXED);"),
            (0.2, lambda: "keep(&s);"),
            (2, lambda: "change_kept(i);"),
        ]
        if depth >= 2 or not choices.chance(0.2):
            return choices.weighted(*simple)()
        if choices.chance(0.6):
            return f"if ({condition}) {{ {self.block(depth)} }} else {{ {self.block(depth)} }}"
        count = choices.pick(["3", "(i & 3)", f"({self.field()} & 3)"])
        return f"for (unsigned n = 0; n < {count} && n < 3; n++) {{ {self.block(depth)} }}"

    def text(self) -> str:
        choices = self.choices
        initial = ", ".join(f".f{k} = {self.constant()}" for k in range(FIELDS))
        body = [f"{self.type} s = {choices.pick(('{0}', self.initial))}, other = {{0}};"]
        body += [f"{self.place(fixed=True)} = {choices.between(0, 255)};" for _ in range(12)]
        if not self.only_constants:
            body += [self.statement() for _ in range(choices.between(1, 20))]
        body += [self.read() for _ in range(12)]
        return "\n".join(
            [
                f"{self.type} {{ {' '.join(self.members)} }};",
                f'_Static_assert(sizeof({self.type}) == {self.size}, "no padding");',
                f"static const {self.type} {self.initial} = {{{initial}}};",
                f"NOINLINE uint64_t {self.name}_function(unsigned i) {{",
                *(f"  {line}" for line in ["uint64_t h = 0;", *body, "kept = 0;", "return h;"]),
                "}",
            ]
        )


def case(choices: Choices, name: str) -> str:
    return f"""\
{Function(choices, name).text()}
void {name}(void) {{
  uint64_t results[512];
  for (unsigned i = 0; i < 512; i++) results[i] = {name}_function(i);
  show("results", results, sizeof results);
}}"""


def settings(choices: Choices) -> Settings:
    flags = ["-O2", "-g", "-fno-strict-aliasing", "-march=native"]
    return Settings([flag for flag in flags if choices.chance(0.3)])


KIND = Kind(
    name="structs",
    suffix=".c",
    cases_per_file=25,
    remarks="ferrite-constants",
    ran=None,
    prelude=PRELUDE,
    case=case,
    settings=settings,
)

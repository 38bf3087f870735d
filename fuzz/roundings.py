"""Multiply-adds over small local arrays with constant starts, in C.

LLVM folds, peels, unrolls and packs these, and each step changes which products it fuses.
"""

from dataclasses import dataclass

from choices import Choices
from kind import DEAD_CODE, Kind, Settings
from nests.settings import choose_flags

_NUMBERS = ("0.1", "0.3", "0.7", "0.37", "0.59", "0.13", "0.91")
_SUMS = (
    "{} * {} + {}",
    "{} * {} - {}",
    "{2} - {0} * {1}",
    "{} * {} + {} * {}",
    "({} * {} + {}) * {} + {}",
)


@dataclass(frozen=True)
class _Body:
    choices: Choices
    element: str
    width: int

    def number(self) -> str:
        return f"({self.element}){self.choices.pick(_NUMBERS)}"

    def sum(self) -> str:
        leaves = ["v[c]", "v[c]", "w[c]", "w[c]", "x[i][c]", "x[i][c]", "u[c]", "s"]
        leaves += [self.number(), f"v[(c + 1) % {self.width}]"]
        return self.choices.pick(_SUMS).format(*(self.choices.pick(leaves) for _ in range(5)))

    def each(self, statement: str) -> str:
        return f"for (int c = 0; c < {self.width}; c++) {statement};"

    def array(self, name: str, *shares_of_constants: float) -> str:
        share = self.choices.pick(shares_of_constants)
        starts = (
            self.number() if self.choices.chance(share) else f"x[i][{c}]" for c in range(self.width)
        )
        return f"{self.element} {name}[] = {{{', '.join(starts)}}};"

    def step(self) -> list[str]:
        choices = self.choices
        lines = [f"if (k == 0) {self.each(f'v[c] = {self.sum()}')}"] if choices.chance(0.3) else []
        for _ in range(choices.pick((1, 1, 2))):
            factor = f" * {self.number()}" if choices.chance(0.3) else ""
            lines.append(self.each(f"{choices.pick('vvw')}[c] = ({self.sum()}){factor}"))
        if choices.chance(0.2):
            lines += [f"{self.element} t = 0;", self.each("t += v[c] * u[c]"), "w[0] = t;"]
        return lines

    def lines(self) -> list[str]:
        choices = self.choices
        lines = [self.array("v", 1, 1, 0.5), self.array("w", 1, 0.5, 0), self.array("u", 1)]
        if choices.chance(0.3):
            lines.append(self.each(f"v[c] = {self.sum()}"))
        steps = choices.weighted((3, "m"), (1, "2"), (1, "3"), (1, "1 + (i & 1)"))
        lines += [f"for (int k = 0; k < {steps}; k++) {{", *self.step(), "}"]
        if steps != "m":
            lines.append(f"for (int k = 0; k < m; k++) {self.each('w[c] = w[c] * u[c] + v[c]')}")
        if choices.chance(0.2):
            lines.append('if (m > 9) printf("%a\\n", v[0] * w[0]);')
        result = choices.pick(("v[c] + w[c]", "v[c] * w[c] + u[c]"))
        return [*lines, self.each(f"y[i][c] = {result}")]

    def updates(self, row: int) -> list[str]:
        """Outside all loops, of what the first rows may hold."""
        choices, lines = self.choices, []
        for c in range(choices.between(1, self.width)):
            leaves = [f"y[0][{c}]", f"y[1][{c}]", f"x[0][{c}]", "s", self.number()]
            term = choices.pick(_SUMS).format(*(choices.pick(leaves) for _ in range(5)))
            lines.append(f"y[{row}][{c}] += {term};")
        return lines


def _case(choices: Choices, name: str) -> str:
    element, width = choices.pick(("f64", "f32")), choices.pick((2, 2, 3, 4, 4, 8))
    writer = _Body(choices, element, width)
    body = "\n".join(writer.lines())
    rest = f"int m, {element} s, {element} (*restrict y)[{width}], const {element} (*x)[{width}]"
    helper = ""
    if choices.chance(0.3):
        kind = choices.pick(("static", "static NOINLINE"))
        helper = f"{kind} void {name}_row(int i, {rest}) {{\n{body}\n}}"
        body = f"{name}_row(i, m, s, y, x);"
    body = f"for (int i = 0; i < n; i++) {{\n{body}\n}}"
    if choices.chance(0.3):
        helper += f"\nstatic void {name}_rows(int n, {rest}) {{\n{body}\n}}"
        options = ("2", "16", "n - 2"), ("m", "m", "1", "3"), ("s", writer.number())
        call = f"{name}_rows({', '.join(map(choices.pick, options))}, y, x);"
        body = "\n".join([*writer.updates(201), call, *writer.updates(202)])
    array = f'new_array("{"d" if element == "f64" else "f"}", 203 * {width}, DATA)'
    return f"""{DEAD_CODE}
{helper}
NOINLINE void {name}_kernel(int n, {rest}) {{
{body}
}}
DRIVER void {name}(void) {{
  for (int m = 0; m < 3; m++) {{
    this_call = &(struct call){{203, m, 0, POSITIVE}};
    void *y = {array}, *x = {array};
    start_kernel();
    {name}_kernel(203, m, 0.43, y, x);
    end_kernel();
  }}
}}
"""


def _settings(choices: Choices) -> Settings:
    return Settings(choose_flags(choices) + ["-ffp-contract=fast"] * choices.chance(0.8))


KIND = Kind(
    name="roundings",
    suffix=".c",
    cases_per_file=50,
    remarks="ferrite",
    ran="optimized version ran",
    prelude='#include "lanes.h"\n',
    case=_case,
    settings=_settings,
)

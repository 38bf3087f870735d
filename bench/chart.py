"""Draws the speed-ups of the kernels, applications and lanes over -O3 as a self-contained SVG."""

import math
from dataclasses import dataclass
from html import escape
from statistics import geometric_mean

from measure import Program, Row, by_kernel, fastest, speed_up
from suite import KERNEL_GROUPS, OUTER_LOOP_GROUPS, POLLYS, Configuration

# In pixels. From the left: names, the plot, and two columns of figures.
WIDTH = 820
MARGIN = 16
PLOT_LEFT, PLOT_RIGHT = 190, 670
FERRITE_COLUMN, POLLY_COLUMN = 738, WIDTH - MARGIN
PLOT_TOP = 112
LINE_HEIGHT = 18
MOST_TICKS = 12

# The chart brings its own background, so it is readable where the page's theme is not the viewer's.
STYLE = """
text { font: 12px sans-serif; fill: #1f2328 }
.paper { fill: #ffffff }
.slower { fill: #fdeeee }
.grid { stroke: #dde2e7 }
.baseline { stroke: #59636e; stroke-width: 1.5 }
.stem { stroke: #0969da; stroke-width: 2; stroke-opacity: 0.4 }
.ferrite { fill: #0969da }
.polly { fill: #c46a00 }
.loss { fill: #cf222e; font-weight: bold }
.note { fill: #59636e; font-size: 11px }
.heading { font-weight: bold }
.title { font-size: 16px; font-weight: bold }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .paper { fill: #0d1117 }
  .slower { fill: #2b161a }
  .grid { stroke: #2a313c }
  .baseline { stroke: #9198a1 }
  .stem { stroke: #58a6ff }
  .ferrite { fill: #58a6ff }
  .polly { fill: #f0a23e }
  .loss { fill: #ff7b72 }
  .note { fill: #9198a1 }
}
"""
TITLE = "Speed-up over -O3, on one core"
TIMES = "\N{MULTIPLICATION SIGN}"


@dataclass(frozen=True)
class Line:
    """A kernel's speed-ups, or a group's heading with their geomeans."""

    label: str
    ferrite: float | None
    polly: float | None
    polly_differs: bool = False
    is_heading: bool = False


@dataclass(frozen=True)
class Axis:
    """A logarithmic axis between two powers of two."""

    low: int
    high: int

    @staticmethod
    def covering(ratios: list[float]) -> "Axis":
        """It always has room for a loss and for a gain."""
        powers = [math.log2(ratio) for ratio in (0.5, 2, *ratios)]
        return Axis(math.floor(min(powers)), math.ceil(max(powers)))

    def x(self, ratio: float) -> float:
        share = (math.log2(ratio) - self.low) / (self.high - self.low)
        return PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT)

    def ticks(self) -> dict[str, float]:
        step = math.ceil((self.high - self.low) / MOST_TICKS)
        return {
            (f"{2**power}" if power >= 0 else f"1/{2**-power}") + TIMES: self.x(2.0**power)
            for power in range(self.low, self.high + 1)
            if power % step == 0
        }


def draw(programs: list[Program], conditions: str) -> str | None:
    """Returns None if Ferrite was timed on no program of these groups."""
    lines = _lines(programs)
    if not any(line.ferrite for line in lines):
        return None
    axis = Axis.covering([ratio for line in lines for ratio in (line.ferrite, line.polly) if ratio])

    marks: list[str] = []
    y = float(PLOT_TOP)
    for line in lines:
        y += LINE_HEIGHT * (1.4 if line.is_heading and marks else 1)
        marks += _draw_line(line, axis, y - LINE_HEIGHT / 2)

    notes = ["Bold lines are geomeans. " + conditions]
    if any(line.polly_differs for line in lines):
        notes.append("(!) Polly's result differs from that of -O3.")
    height = round(y + LINE_HEIGHT * (len(notes) + 2))
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}">',
        f"<title>{TITLE}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="paper" width="{WIDTH}" height="{height}" rx="6"/>',
        *_draw_header(),
        *draw_axis(axis, PLOT_TOP, y),
        *marks,
        *(text(MARGIN, y + LINE_HEIGHT * at, note, "note") for at, note in enumerate(notes, 2)),
        "</svg>",
    ]
    return "\n".join(elements) + "\n"


def _lines(programs: list[Program]) -> list[Line]:
    rows = by_kernel(programs)

    def section(group: str) -> list[Line]:
        members = [_measured(k.name, row) for k, row in rows.items() if k.group == group]
        return [_heading(group.capitalize(), members), *members] if members else []

    lines = [line for group in KERNEL_GROUPS for line in section(group)]
    if lines:
        lines.append(_heading("All kernels", [line for line in lines if not line.is_heading]))
    return lines + [line for group in OUTER_LOOP_GROUPS for line in section(group)]


def _measured(name: str, row: Row) -> Line:
    polly = fastest(row, POLLYS)
    return Line(
        name,
        speed_up(row, Configuration.FERRITE, [Configuration.PLAIN]),
        speed_up(row, polly.configuration, [Configuration.PLAIN]) if polly else None,
        polly_differs=bool(polly and polly.differs),
    )


def _heading(label: str, members: list[Line]) -> Line:
    def mean(ratios: list[float | None]) -> float | None:
        known = [ratio for ratio in ratios if ratio]
        return geometric_mean(known) if known else None

    ferrite = mean([line.ferrite for line in members])
    return Line(label, ferrite, mean([line.polly for line in members]), is_heading=True)


def _draw_header() -> list[str]:
    legend_y = 58
    return [
        text(MARGIN, 26, TITLE, "title"),
        _circle(MARGIN + 5, legend_y),
        text(MARGIN + 16, legend_y, "Ferrite"),
        _diamond(MARGIN + 85, legend_y),
        text(MARGIN + 96, legend_y, "Polly, at the better of two settings"),
        f'<rect class="slower" x="{MARGIN + 330}" y="{legend_y - 7}" width="22" height="14"/>',
        text(MARGIN + 358, legend_y, "Slower than -O3"),
        text(FERRITE_COLUMN, PLOT_TOP - 12, "Ferrite", "ferrite heading", "end"),
        text(POLLY_COLUMN, PLOT_TOP - 12, "Polly", "polly heading", "end"),
    ]


def draw_axis(axis: Axis, top: float, bottom: float) -> list[str]:
    one = axis.x(1)
    elements = [
        f'<rect class="slower" x="{PLOT_LEFT}" y="{top}" width="{one - PLOT_LEFT:.1f}"'
        f' height="{bottom - top:.1f}"/>'
    ]
    for label, x in axis.ticks().items():
        elements.append(_segment(x, top, x, bottom, "grid"))
        elements += [text(x, y, label, "note", "middle") for y in (top - 12, bottom + 12)]
    return [*elements, _segment(one, top, one, bottom, "baseline")]


def _draw_line(line: Line, axis: Axis, y: float) -> list[str]:
    style = "heading" if line.is_heading else ""
    elements = [text(MARGIN + (0 if line.is_heading else 10), y, line.label, style)]
    if line.ferrite:
        x = axis.x(line.ferrite)
        elements += [_segment(axis.x(1), y, x, y, "stem"), _circle(x, y)]
    if line.polly:
        elements.append(_diamond(axis.x(line.polly), y))
    return [
        *elements,
        _figure(FERRITE_COLUMN, y, line.ferrite, style),
        _figure(POLLY_COLUMN, y, line.polly, style, "(!) " * line.polly_differs),
    ]


def _figure(x: float, y: float, ratio: float | None, style: str, prefix: str = "") -> str:
    if ratio is None:
        return text(x, y, "-", style, "end")
    digits = f"{ratio:.{2 if ratio < 10 else 1 if ratio < 100 else 0}f}"
    return text(x, y, prefix + digits + TIMES, "loss" if float(digits) < 1 else style, "end")


def text(x: float, y: float, words: str, style: str = "", anchor: str = "start") -> str:
    """`y` is the middle of the letters: not every renderer knows dominant-baseline."""
    place = f'x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}"'
    return f'<text class="{style}" {place}>{escape(words)}</text>'


def _segment(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<path class="{style}" d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"/>'


def _circle(x: float, y: float) -> str:
    return f'<circle class="ferrite" cx="{x:.1f}" cy="{y:.1f}" r="5"/>'


def _diamond(x: float, y: float) -> str:
    return f'<path class="polly" d="M{x:.1f} {y - 4.5:.1f}l4.5 4.5l-4.5 4.5l-4.5 -4.5z"/>'

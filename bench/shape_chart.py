"""Draws each shape's speed-up against the time of its plain call, as a self-contained SVG."""

import math

from chart import MARGIN, PLOT_LEFT, PLOT_RIGHT, STYLE, WIDTH, Axis, draw_axis, text
from shape_sweep import BAD, Case

TITLE = "Speed-up over the plain build, for each shape"
TOP, DECADE = 70, 50


def draw(cases: list[Case]) -> str:
    axis = Axis.covering([case.ratio for case in cases])
    decades = math.ceil(math.log10(max(case.plain_ns for case in cases)))
    bottom = TOP + DECADE * decades
    dots = [
        f'<circle class="{"loss" if case.ratio < BAD else "ferrite"}" opacity="0.5" r="2"'
        f' cx="{axis.x(case.ratio):.1f}" cy="{TOP + DECADE * math.log10(case.plain_ns):.1f}"/>'
        for case in cases
    ]
    labels = [
        text(PLOT_LEFT - 8, TOP + DECADE * power, f"{10**power:,} ns", "note", "end")
        for power in range(decades + 1)
    ]
    note = f"Down: the time of a plain call. Red: below {BAD}."
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {WIDTH} {bottom + 50}">',
        f"<title>{TITLE}</title><style>{STYLE}</style>",
        f'<rect class="paper" width="{WIDTH}" height="{bottom + 50}" rx="6"/>',
        text(MARGIN, 26, TITLE, "title"),
        *draw_axis(axis, TOP, bottom),
        *labels,
        *dots,
        text(PLOT_RIGHT, bottom + 34, note, "note", "end"),
        "</svg>",
    ]
    return "\n".join(elements) + "\n"

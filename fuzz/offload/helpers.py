"""Where a helper function is defined: in its caller's translation unit, or in another."""

from collections.abc import Mapping

from choices import Choices

from .frame import Frame

# The number of translation units. The first has the cases.
PARTS = 3
# A part, and the specifiers of a function in it.
HOMES = [
    (2, (0, "static")),
    (2, (0, "static NOINLINE")),
    (1, (0, "extern")),
    (3, (1, "extern")),
    (2, (2, "extern")),
]


def helper(
    choices: Choices, frame: Frame, name: str, parameters: Mapping[str, str], body: list[str]
) -> tuple[str, list[str]]:
    """Returns the name to call and the definitions. One parameter is `sum`, which is returned."""
    part, specifiers = HOMES[0][1] if frame.is_private else choices.weighted(*HOMES)
    declared = ", ".join(type_ + each for each, type_ in parameters.items())
    head = f"{specifiers} unsigned long {name}({declared})"
    lines = [f"#if PART == {part}", f"{head} {{", *(f"  {line}" for line in body)]
    lines += ["  return sum;", "}", *(["#else", f"{head};"] if part else []), "#endif"]
    if part and choices.chance(0.2):
        call = f"sum = {name}({', '.join(parameters)});"
        name, outer = helper(choices, frame, f"{name}_outer", parameters, [call])
        lines += outer
    return name, lines

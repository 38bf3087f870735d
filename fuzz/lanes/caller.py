"""Writes the function that sets up memory, calls the kernel, and prints the results."""

from .arrays import MOST_M, MOST_N, MOST_Q, Shape
from .program import Program
from .scope import braced

# The least and the most n of each call.
_SIZES = ((0, 0), (1, 1), (2, 5), (7, 9), (15, 17), (31, 33), (18, 70), (64, 130), (100, MOST_N))
_NUMBERS = ((4, "WITH_ZEROS"), (2, "POSITIVE"), (1, "WHOLE"), (1, "IN_RUNS"), (2, "WITH_EXTREMES"))


def _call(program: Program, least: int, most: int) -> str:
    """A `struct call` of lanes.h."""
    choices = program.choices
    sizes = choices.between(least, most), choices.between(1, MOST_M), choices.between(0, MOST_Q)
    fields = [*map(str, sizes), choices.weighted(*_NUMBERS)]
    if program.pair:
        near = choices.pick((1, -1, 2, -2, 3, -3, 7, -7, 8, -8, 15, -15, 16, -16, 31, -31))
        fields.append(
            choices.weighted(
                (1, "APART"),
                (3, "SAME_START"),
                (5, f"SAME_START, {near}"),
                (1, f"AFTER_END, {choices.pick((-1, 0))}"),
                (1, f"BEFORE_START, {choices.pick((1, 0))}"),
            )
        )
    return f"{{{', '.join(fields)}}},"


def _memory(program: Program) -> list[str]:
    lines = [
        f'void *{it} = new_array("{it.element.layout}", {it.length}, {it.content.name});'
        for it in program.arrays
        if it not in (program.pair or ())
    ]
    if program.pair:
        first, second = program.pair
        arrays = f"&{first}, {first.length}, &{second}, {second.length}"
        lines += [f"void *{first}, *{second};", f'new_pair("{first.element.layout}", {arrays});']
    lines += [f"if (!q) {it} = 0;" for it in program.arrays if it.shape is Shape.OPTIONAL]
    return lines + program.setup


def write_caller(program: Program) -> list[str]:
    choices, name = program.choices, program.name
    # Shrinking can drop any call but the last.
    sizes = [*(each for each in _SIZES[:-1] if choices.chance(0.98)), _SIZES[-1]]
    body = ["long n = this_call->n, m = this_call->m, q = this_call->q;", *_memory(program)]
    body += ["i32 u = random_integer(4);", "f32 x = random_real();"]
    arguments = ["u", "x"]
    if program.members:
        body.append(f"struct {name}_world world = {{{', '.join(program.members)}}};")
        arguments.append("&world")
    names = [*"nmq", *(each.name for each in program.arrays)]
    arguments += [each for each in names if each not in program.members]
    body += ["start_kernel();", f"{name}_kernel({', '.join(arguments)});", "end_kernel();"]
    calls = [_call(program, *each) for each in sizes]
    return braced(
        f"DRIVER void {name}(void)",
        [
            "static const struct call calls[] = {",
            *(f"  {call}" for call in calls),
            "};",
            f"random_state = {choices.between(0, 9999)};",
            *braced(
                f"for (this_call = calls; this_call < calls + {len(calls)}; this_call++)", body
            ),
        ],
    )

"""Passes over grids: stencils, recurrences, sequences to fuse, and reductions."""

from .terms import Terms
from .tree import ARRAYS_OF_RANK, Node, Swap, element, loop, loops, shifted, statements


def _neighbours(terms: Terms, array: str, counters: str) -> str:
    points = [
        element(array, [shifted(counter, terms.choices.pick([0, -1, 1])) for counter in counters])
        for _ in range(terms.choices.between(2, 4))
    ]
    return terms.arithmetic.damped(" + ".join(points))


def stencil_in_time(terms: Terms) -> list[Node]:
    choices = terms.choices
    counters = choices.weighted((3, "i"), (8, "ij"), (1, "ijk"))
    now, following, past = list(ARRAYS_OF_RANK[len(counters)][:3])
    interior = [
        (counter, "1", f"{size} - 1") for counter, size in zip(counters, "nmp", strict=False)
    ]

    def at(array: str) -> str:
        return element(array, list(counters))

    def sweep(target: str, source: str, extra: str = "") -> list[Node]:
        return loops(interior, f"{at(target)} = {_neighbours(terms, source, counters)}{extra}")

    match choices.weighted(
        (3, "swap"), (3, "back"), (1.5, "copy"), (4, "copy all"), (1, "rotate"), (1, "fields")
    ):
        case "swap":
            step = [*sweep(following, now), Swap(now + following)]
        case "back":
            step = sweep(following, now) + sweep(now, following)
        case "copy":
            step = sweep(following, now) + loops(interior, f"{at(now)} = {at(following)}")
        case "copy all":
            grid = [(counter, "0", size) for counter, size in zip(counters, "nmp", strict=False)]
            step = sweep(following, now) + loops(grid, f"{at(now)} = {at(following)}")
        case "rotate":
            step = [*sweep(following, now, f" - {at(past)}"), Swap(past + now + following)]
        case _:
            step = sweep(following, now, f" + {at(following)}")
            step += sweep(now, following, f" - {at(now)}")
    return [loop("t", "0", "steps", *step)]


def wavefront(terms: Terms) -> list[Node]:
    choices, arithmetic = terms.choices, terms.arithmetic
    above = f"a[i - 1][{shifted('j', choices.pick([0, 0, -1, 1]))}]"
    value = choices.pick(
        [
            arithmetic.damped(f"{above} + a[i][j - 1] + a[i][j]"),
            arithmetic.damped(f"{above} + a[i][j - 1] + a[i][j + 1] + a[i + 1][j]"),
            f"{arithmetic.least(above, 'a[i][j - 1]')} + b[i][j]",
            arithmetic.greatest(f"{above} + x[i] * y[j]", "a[i][j - 1] - 1"),
        ]
    )
    body = [f"a[i][j] = {value}"]
    if choices.chance(0.15):
        body.append(f"u = {arithmetic.least('u', 'a[i][j]')}")
    steps = [("t", "0", "steps")] if choices.chance(0.25) else []
    return loops([*steps, ("i", "1", "n - 1"), ("j", "1", "m - 1")], *body)


def row_recurrence(terms: Terms) -> list[Node]:
    choices, damped = terms.choices, terms.arithmetic.damped
    forward = choices.pick(
        [
            [f"b[i][j] = a[i][j] + {damped('b[i][j - 1]')}"],
            [f"s = {damped('s')} + a[i][j]", "b[i][j] = s"],
            [f"b[i][j] = a[i][j] + {damped('s - u')}", "u = s", "s = b[i][j]"],
            [f"s = {terms.arithmetic.divided('a[i][j]', 's')}", "b[i][j] = s"],
        ]
    )
    row = statements("s = 0", "u = x[i]", loop("j", "1", "m", *forward))
    if choices.chance(0.25):
        back = f"b[i][j] = {damped('b[i][j] + b[i][j + 1]')}"
        row.append(loop("j", "0", "m - 1", back, down=True))
    if choices.chance(0.2):
        row += statements("y[i] = s")
    return [loop("i", "0", "n", *row)]


def passes(terms: Terms) -> list[Node]:
    choices = terms.choices
    if choices.chance(0.25):
        ranges = [("i", "0", "n")]
        bodies = ["y[i] += alpha * x[i]", "x[i] -= y[i]", "z[i] = x[i] * y[i + 1]", "s += x[i]"]
    else:
        ranges = [("i", "0", "n"), ("j", "0", choices.pick("nm"))]
        bodies = [
            "x[i] += a[i][j] * z[j]",
            "y[i] += a[j][i] * z[j]",
            "y[j] += a[i][j] * x[i]",
            "b[i][j] = alpha * a[i][j]",
            "a[i][j] = b[i][j] + b[i + 1][j]",
            "a[i][j] += x[i] * y[j]",
            "c[j][i] = a[i][j]",
        ]
    chosen = choices.shuffled(bodies)[: choices.weighted((4, 2), (1, 3))]
    return [node for body in chosen for node in loops(ranges, body)]


def reduction(terms: Terms) -> list[Node]:
    choices, arithmetic = terms.choices, terms.arithmetic
    total = choices.weighted((3, "s"), (2, "x[j]"), (1, "x[0]"))
    term = choices.pick(["a[i][j]", "a[i][j] * b[i][j]", "a[i][j] * y[i]"])
    updates = [
        f"{total} += {term}",
        f"{total} = {arithmetic.greatest(total, term)}",
        f"{total} -= {term}",
        f"{total} = {term} - {total}",
    ]
    if arithmetic.is_integer:
        updates += [f"{total} ^= {term}", f"{total} *= (a[i][j] | 1)"]
    body = [choices.pick(updates)]
    if choices.chance(0.25):
        body.append(choices.pick([*updates, f"c[i][j] = {total}", f"u += {term}"]))
    column = statements(loop("i", "0", "n", *body))
    if total == "s" and choices.chance(0.5):
        column = statements("s = 0", *column, "z[j] = s")
        if choices.chance(0.4):
            column.append(loop("i", "0", "n", "a[i][j] -= s"))
    return [loop("j", "0", "m", *column)]


def transposition(terms: Terms) -> list[Node]:
    if terms.choices.chance(0.25):
        exchange = ["s = a[i][j]", "a[i][j] = a[j][i]", "a[j][i] = s"]
        return [loop("i", "0", "n", loop("j", "0", "i", *exchange))]
    value = terms.choices.pick(["a[i][j]", "a[j][i] * alpha", "a[i][j] + c[j][i]"])
    return loops([("i", "0", "n"), ("j", "0", "m")], f"b[j][i] = {value}")

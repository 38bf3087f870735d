"""Sums of products, which get register kernels."""

from .terms import Terms
from .tree import Block, Let, Line, Loop, Node, element, loop, loops, statements

Range = tuple[str, str, str]


def _update(terms: Terms, total: str, left: str, right: str) -> str:
    arithmetic = terms.arithmetic
    return terms.choices.weighted(
        (10, f"{total} += {left} * {right}"),
        (2, f"{total} -= {left} * {right}"),
        (2, f"{total} += alpha * {left} * {right}"),
        (1, f"{total} += ({left} - {right}) * ({left} - {right})"),
        (1, f"{total} = {arithmetic.least(total, f'{left} + {right}')}"),
        (1.5, f"{total} += {arithmetic.risky(terms.choices, left, right)}"),
        (0.5, f"{total} = {arithmetic.damped(total)} + {left} * {right}"),
    )


def _accumulate(
    terms: Terms,
    free: list[Range],
    summed: list[Range],
    out: str,
    operands: tuple[str, str],
    guard: tuple[list[Node], Block] | None = None,
) -> list[Node]:
    """`guard` has what precedes a test in the innermost loop, and the test with an empty body."""
    choices = terms.choices

    def innermost(total: str) -> list[Node]:
        update = statements(_update(terms, total, *operands))
        if guard is None:
            return update
        guard[1].body = update
        return [*guard[0], guard[1]]

    match choices.weighted((3, "in place"), (4, "scalar"), (2, "cleared"), (1, "cleared by rows")):
        case "in place":
            return loops(choices.shuffled(free + summed), *innermost(out))
        case "scalar":
            first = choices.weighted((4, "0"), (1, out), (1, f"z[{free[-1][0]}]"))
            last = choices.weighted(
                (4, "s"), (2, f"alpha * s + {out}"), (1, terms.arithmetic.greatest("s", "0"))
            )
            total = loops(summed, *innermost("s"))
            return loops(choices.shuffled(free), f"s = {first}", *total, f"{out} = {last}")
        case "cleared":
            start = choices.pick([f"{out} = 0", f"{out} *= alpha"])
            return loops(choices.shuffled(free), start, *loops(summed, *innermost(out)))
    row = free[-1:]
    return loops(free[:-1], *loops(row, f"{out} = 0"), *loops(summed + row, *innermost(out)))


def _matrix(terms: Terms, array: str, row: str, column: str) -> str:
    return element(array, [column, row] if terms.choices.chance(0.25) else [row, column])


def product(terms: Terms) -> list[Node]:
    choices = terms.choices
    m, p = choices.pick([("n", "n"), ("m", "p"), ("m", "p"), ("n", "m")])
    free, summed = [("i", "0", "n"), ("j", "0", m)], [("k", "0", p)]
    left = _matrix(terms, "a", "i", "k")
    right = choices.weighted((6, _matrix(terms, "b", "k", "j")), (1, "a[j][k]"))
    nest = _accumulate(terms, free, summed, "c[i][j]", (left, right))
    if choices.chance(0.06):
        nest += _accumulate(terms, free, [("k", "0", m)], "d[i][j]", ("c[i][k]", "b[k][j]"))
    return nest


def triangular_product(terms: Terms) -> list[Node]:
    choices = terms.choices
    columns = choices.pick([("0", "i + 1"), ("i", "n"), ("0", "m"), ("0", "i")])
    summed = choices.pick([("0", "p"), ("0", "i"), ("i + 1", "n"), ("j", "n"), ("0", "j + 1")])
    operands = _matrix(terms, "a", "i", "k"), choices.pick(["b[k][j]", "a[j][k]", "c[k][j]"])
    inner = loop("k", *summed, _update(terms, "c[i][j]", *operands))
    after = choices.weighted((3, []), (1, ["c[j][i] = c[i][j]"]), (1, ["c[i][j] *= alpha"]))
    return [loop("i", "0", "n", loop("j", *columns, inner, *after))]


def blocked_product(terms: Terms) -> list[Node]:
    width = terms.choices.pick([4, 16, 32])
    ranges = [("i", "0", "n"), ("k", "0", "p"), ("j", "0", "m")]
    position = terms.choices.between(0, 2)
    counter, _, size = ranges[position]
    ranges[position] = (counter, "t", f"MIN(t + {width}, {size})")
    body = loops(ranges, _update(terms, "c[i][j]", "a[i][k]", "b[k][j]"))
    return [Loop("t", "0", size, body, step=width)]


def contraction(terms: Terms) -> list[Node]:
    i, j, k = ("i", "0", "n"), ("j", "0", "m"), ("k", "0", "p")
    extra = ("l", "0", terms.choices.pick(["r", "n"]))
    free, summed, out, operands = terms.choices.pick(
        [
            ([i], [k], "y[i]", (_matrix(terms, "a", "i", "k"), "x[k]")),
            ([i], [k], "y[i]", ("a[k][i]", "x[k]")),
            ([extra, i, j], [k], "g[l][i][j]", ("e[l][i][k]", "b[k][j]")),
            ([i, j], [extra, k], "c[i][j]", ("e[i][l][k]", "f[k][l][j]")),
        ]
    )
    return _accumulate(terms, free, summed, out, operands)


def convolution(terms: Terms) -> list[Node]:
    choices = terms.choices
    window = choices.pick(["r", "3", "r", "p"])
    free, summed = [("i", "0", "n"), ("j", "0", "m")], [("k", "0", window)]
    position = choices.weighted(
        (5, "j + k"), (2, "2 * j + k"), (2, "j * stride + k"), (1, "j + k * stride")
    )
    row, weight = choices.weighted((3, ("i", "x[k]")), (2, ("i + l", "b[l][k]")), (2, ("l", "")))
    if row != "i":
        summed.insert(0, ("l", "0", "r" if weight else "p"))
    weight = weight or "e[i][l][k]"
    padded = f"{position} - {choices.pick(['1', 'pad'])}"
    guard: tuple[list[Node], Block] | None = None
    match choices.weighted((2, "valid"), (2, "padded"), (1, "clamped")):
        case "padded":
            width = choices.pick(["m", "p"])
            test = Block(f"if (column >= 0 && column < {width})", [], inside={"column": width})
            guard, position = ([Let("column", padded)], test), "column"
        case "clamped":
            position = f"MAX(MIN({padded}, m - 1), 0)"
    return _accumulate(terms, free, summed, "c[i][j]", (f"a[{row}][{position}]", weight), guard)


def scratch_row(terms: Terms) -> list[Node]:
    inner = loop("k", "0", "m", _update(terms, "x[j]", "a[i][k]", "b[k][j]"))
    if terms.choices.chance(0.4):
        filled = [loop("j", "0", "m", "x[j] = 0"), loop("j", "0", "m", inner)]
    else:
        filled = [loop("j", "0", "m", "x[j] = 0", inner)]
    out = terms.choices.pick("ac")
    return [loop("i", "0", "n", *filled, loop("j", "0", "m", f"{out}[i][j] = x[j]"))]


def temporary(terms: Terms) -> list[Node]:
    choices = terms.choices
    read = choices.pick(["j", "length - 1 - j", "0"])
    work = loops([("j", "0", "m"), ("k", "0", "p")], "c[i][j] += a[i][k] * b[k][j]")
    body: list[Node] = [
        *(work if choices.chance(0.5) else []),
        Line(
            f"T *row = malloc(({choices.weighted((5, 'length'), (1, 'length + 1'))}) * sizeof(T));"
        ),
        Loop("j", "0", "length", statements(f"row[j] = {terms.value(['i', 'j'])}"), rigid=True),
        Loop("j", "0", "length", statements(f"c[i][j] += (U)row[{read}]"), rigid=True),
        Line("free(row);"),
    ]
    return [Let("length", "MAX(m, 1)"), Loop("i", "0", "n", body)]

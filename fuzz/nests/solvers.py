"""Nests whose sums feed each other: factorizations, substitutions and tables."""

from .terms import Terms
from .tree import Block, Let, Node, loop, loops, statements


def factorization(terms: Terms) -> list[Node]:
    divided = terms.arithmetic.divided
    term = "a[i][k] * a[k][j]"
    match terms.choices.pick(["right-looking", "left-looking", "Cholesky"]):
        case "right-looking":
            scale = f"a[i][k] = {divided('a[i][k]', 'a[k][k]')}"
            update = loop("j", "k + 1", "n", f"a[i][j] -= {term}")
            if terms.choices.chance(0.3):
                rows = [loop("i", "k + 1", "n", scale), loop("i", "k + 1", "n", update)]
                return [loop("k", "0", "n", *rows)]
            return [loop("k", "0", "n", loop("i", "k + 1", "n", scale, update))]
        case "left-looking":
            total = loop("k", "0", "j", f"s -= {term}")
            finish = f"a[i][j] = {divided('s', 'a[j][j]')}"
            lower = loop("j", "0", "i", "s = a[i][j]", total, finish)
            upper = loop("j", "i", "n", loop("k", "0", "i", f"a[i][j] -= {term}"))
            return [loop("i", "0", "n", lower, upper)]
    total = loop("k", "0", "j", "s += a[i][k] * a[j][k]")
    finish = f"a[i][j] = {divided('a[i][j] - s', 'a[j][j]')}"
    return [loop("i", "0", "n", loop("j", "0", "i + 1", "s = 0", total, finish))]


def substitution(terms: Terms) -> list[Node]:
    choices = terms.choices
    backward, several = choices.chance(0.3), choices.chance(0.5)
    unknown, known = ("b[i][j]", "b[k][j]") if several else ("x[i]", "x[k]")
    total = choices.pick(["s", unknown])
    factor = choices.pick(["a[k][i]", "a[i][k]"])
    low, high = ("i + 1", "n") if backward else ("0", "i")
    body = statements(
        *([f"s = {unknown}"] if total == "s" else []),
        loop("k", low, high, f"{total} -= {factor} * {known}", down=choices.chance(0.2)),
        f"{unknown} = {terms.arithmetic.divided(total, 'a[i][i]')}",
    )
    columns = [("j", "0", "m")] if several else []
    return [loop("i", "0", "n", *loops(columns, *body), down=backward)]


def _join(terms: Terms, best: str, candidate: str) -> str:
    arithmetic = terms.arithmetic
    return terms.choices.weighted(
        (3, f"{best} = {arithmetic.least(best, candidate)}"),
        (3, f"{best} = {arithmetic.greatest(best, candidate)}"),
        (1, f"{best} = {arithmetic.damped(f'{best} + {candidate}')}"),
    )


def interval_table(terms: Terms) -> list[Node]:
    halves = "a[i][k] + a[k + 1][j]"
    if terms.choices.chance(0.5):
        splits = loop("k", "i", "j", _join(terms, "s", f"{halves} + x[k]"))
        cell = statements(Let("j", "i + l - 1"), "s = alpha", splits, "a[i][j] = s")
        return [loop("l", "2", "n + 1", loop("i", "0", "n - l + 1", *cell))]
    splits = loop("k", "i + 1", "j", _join(terms, "a[i][j]", halves))
    neighbour = _join(terms, "a[i][j]", terms.choices.pick(["a[i][j - 1]", "a[i + 1][j]"]))
    return [loop("i", "0", "n", loop("j", "i + 1", "n", neighbour, splits), down=True)]


def shortest_paths(terms: Terms) -> list[Node]:
    ranges = [("k", "0", "n"), ("i", "0", "n"), ("j", "0", "n")]
    path = "a[i][k] + a[k][j]"
    if terms.choices.chance(0.25):
        test = f"if ({terms.arithmetic.less(path, 'a[i][j]')})"
        return loops(ranges, Block(test, statements(f"a[i][j] = {path}")))
    return loops(ranges, _join(terms, "a[i][j]", path))

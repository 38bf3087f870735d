"""Nests of no particular algorithm."""

from .terms import Terms
from .tree import Loop, Node


def _loop(terms: Terms, counters: list[str], depth: int) -> Loop:
    choices = terms.choices
    inner = [*counters, "ijkl"[len(counters)]]
    body: list[Node] = []
    if depth > 1:
        if choices.chance(0.2):
            body.append(terms.assignment(inner))
        body.append(_loop(terms, inner, depth - 1))
        if choices.chance(0.15):
            body.append(_loop(terms, inner, 1))
        if choices.chance(0.2):
            body.append(terms.assignment(inner))
    else:
        body += [terms.assignment(inner) for _ in range(choices.weighted((6, 1), (3, 2), (0.5, 3)))]
    return Loop(inner[-1], choices.weighted((4, "0"), (1, "1")), terms.size(), body)


def freeform(terms: Terms) -> list[Node]:
    nest: list[Node] = [_loop(terms, [], terms.choices.weighted((12, 2), (6, 3), (0.3, 4)))]
    if terms.choices.chance(0.15):
        nest.append(_loop(terms, [], terms.choices.between(1, 2)))
    return nest

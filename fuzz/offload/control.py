"""Branches, loops, returns and exceptions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from choices import Choices

from .function import Block, Function, Maker, Place, Statement
from .machine import Machine

DEEPEST = 2


class Condition(NamedTuple):
    text: str
    holds: Callable[[Machine], bool]


def condition(choices: Choices, place: Place) -> Condition:
    if place.in_loop and choices.chance(0.5):
        trip = choices.between(0, 2)
        return Condition(f"k == {trip}", lambda machine: machine.integers["k"] == trip)
    if choices.chance(0.15):
        return Condition("m > 0", lambda machine: machine.integers["m"] > 0)
    bits = choices.pick([1, 2, 4, 3])
    return Condition(f"flags & {bits}", lambda machine: machine.integers["flags"] & bits != 0)


def branch(function: Function, place: Place) -> Statement | None:
    if place.depth >= DEEPEST:
        return None
    test, then, otherwise = condition(function.choices, place), Block(), Block()
    text: list[str | Block] = [f"if ({test.text}) {{", then]
    if function.choices.chance(0.3):
        text += ["} else {", otherwise]
    return Statement([*text, "}"], lambda m: (then if test.holds(m) else otherwise).run(m))


def loop(function: Function, place: Place, opening: Sequence[Maker] = ()) -> Statement | None:
    if place.depth >= DEEPEST or place.in_loop:
        return None
    body = Block(is_loop=True, opening=opening)
    trips = function.choices.weighted((4, "trips"), (1, "2"))

    def run(machine: Machine) -> None:
        for trip in range(machine.integers["trips"] if trips == "trips" else int(trips)):
            machine.integers["k"] = trip
            body.run(machine)

    if function.choices.chance(0.25):
        # No analysis can count its trips.
        return Statement(
            [f"for (long k = 0; (k * k ^ {trips} * {trips}) != 0; k++) {{", body, "}"], run
        )
    return Statement([f"for (long k = 0; k < {trips}; k++) {{", body, "}"], run)


def early_return(function: Function, place: Place) -> Statement | None:
    if place.in_region:
        return None
    test = condition(function.choices, place)

    def run(machine: Machine) -> None:
        machine.has_returned = test.holds(machine)

    if function.choices.chance(0.4):
        function.throws = True
        return Statement([f"if ({test.text}) THROW();"], run)
    return Statement([f"if ({test.text}) return sum;"], run)


MAKERS: list[tuple[float, Maker]] = [(5, branch), (5, loop), (2, early_return)]

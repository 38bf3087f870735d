"""Calls of the code in unknown.c, which may or may not reach an array."""

from .function import Function, Maker, Place, Statement
from .machine import Machine


def tick(function: Function, place: Place) -> Statement:
    """It reaches a section only if that was noted. The caller ends the note after each call."""
    return Statement(["sum += tick();"], lambda _: None)


def pass_section(function: Function, place: Place) -> Statement:
    section = function.section(place, 0.6)
    callee = function.choices.pick(["sum += borrow", "note"])

    def run(machine: Machine) -> None:
        machine.span(section)

    size = f"({section.length}) * sizeof({function.frame.element})"
    return Statement([f"{callee}({section.first()}, {size});"], run)


MAKERS: list[tuple[float, Maker]] = [(4, tick), (2, pass_section)]

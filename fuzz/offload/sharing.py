"""Kernels that share memory with another thread, or with the host itself.

The lines under `UNIFIED` are left out of the model. In such a file nothing is mapped, so every
program that the model accepts is valid with them too.
"""

from .function import Function, Maker, Place, Statement
from .machine import Machine, Section


def with_guest(function: Function, place: Place) -> Statement | None:
    """It maps all of `common` and uses the first half. The guest in offload.h writes the second."""
    if not function.frame.guest_turn:
        return None
    step = function.choices.pick(["sum += common[i];", "common[i] += sum + i;"])
    clause = function.choices.pick(["", " map(tofrom: common[0:2 * HALF])"])
    text = [
        f"#pragma omp target map(tofrom: sum){clause}",
        f"for (int i = 0; i < HALF; i++) {step}",
    ]

    def run(machine: Machine) -> None:
        machine.launch()

    return Statement(text, run)


def _if_unified(section: Section, lines: list[str]) -> Statement:
    def run(machine: Machine) -> None:
        machine.span(section)

    return Statement(["#ifdef UNIFIED", "{", *lines, "}", "#endif"], run)


def unmapped_access(function: Function, place: Place) -> Statement:
    """The kernel gets a section's address as a number."""
    section = function.section(place, 0.9)
    element = f"(({function.frame.element} *)address)[i]"
    step = function.choices.pick([f"sum = sum * 3 + {element};", f"{element} += i + 1;"])
    lines = [
        f"uintptr_t address = (uintptr_t)({section.first()}), count = {section.length};",
        "#pragma omp target map(tofrom: sum)",
        f"for (long i = 0; i < count; i++) {step}",
    ]
    return _if_unified(section, lines)


def chosen_by_kernel(function: Function, place: Place) -> Statement:
    """Until one kernel has run, the way to the next one's section is a null pointer."""
    section, element = function.section(place, 0.5), function.frame.element
    lines = [
        f"{element} *first = {section.first()}, **way = &first;",
        "chosen = NULL;",
        "void **choice = where_chosen;",
        "#pragma omp target",
        "*choice = way;",
        f"{element} *part = *({element} **)*choice;",
        f"#pragma omp target map(tofrom: part[0:{section.length}])",
        f"for (long i = 0; i < {section.length}; i++) part[i] += 5;",
    ]
    return _if_unified(section, lines)


MAKERS: list[tuple[float, Maker]] = [(2, with_guest), (2, unmapped_access), (0.5, chosen_by_kernel)]

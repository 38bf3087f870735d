"""Statements that map or copy."""

from collections.abc import Sequence
from dataclasses import dataclass

from .control import DEEPEST, Condition, condition
from .devices import Device, Entry, require
from .function import Block, Function, Maker, Place, Statement
from .machine import HOST, MEMBERS, POINTER, RECORD, Machine, Section

WHOLE_RECORD = Section(RECORD, "0", "1")
Types = Sequence[tuple[float, str]]
ENTERING: Types = [(8, "to"), (1, "alloc"), (1, "always, to")]
EXITING: Types = [(8, "from"), (1, "release"), (1, "delete"), (1, "always, from")]
SCOPED: Types = [(5, "tofrom"), (3, "to"), (1, "from"), (1, "alloc"), (0.5, "always, tofrom")]


@dataclass(frozen=True)
class Directive:
    name: str
    # Sections, each with its map type.
    maps: list[tuple[Section, str]]
    device: str | None = None
    test: Condition | None = None

    def __str__(self) -> str:
        form = "{}({})" if self.name == "update" else "map({}: {})"
        clauses = [form.format(map_type, section) for section, map_type in self.maps]
        clauses += [f"device({self.device})"] if self.device else []
        clauses += [f"if({self.test.text})"] if self.test else []
        return " ".join(filter(None, ["#pragma omp target", self.name, *clauses]))

    def sections(self) -> list[Section]:
        return [section for section, _ in self.maps if section != WHOLE_RECORD]

    def entries(self, machine: Machine) -> list[Entry]:
        return [machine.entry(section, map_type) for section, map_type in self.maps]

    def target(self, machine: Machine) -> Device | None:
        """Nothing stands for the host."""
        number = machine.integers["d"] if self.device == "d" else machine.default_device
        number = int(self.device) if self.device and self.device != "d" else number
        is_off = number == HOST or (self.test and not self.test.holds(machine))
        return None if is_off else machine.devices[number]

    def run(self, machine: Machine) -> None:
        """For a directive that stands alone."""
        entries, device = self.entries(machine), self.target(machine)
        if device and self.name == "enter data":
            device.begin(entries)
        elif device:
            machine.receive(
                device.update(entries) if self.name == "update" else device.end(entries)
            )


def can_join(section: Section, others: list[Section]) -> bool:
    """Clang refuses two sections of one variable, or a struct beside its member."""
    bases = {other.base for other in others}
    rivals = {RECORD: MEMBERS, POINTER: MEMBERS} | dict.fromkeys(MEMBERS, (RECORD, POINTER))
    return not bases & {section.base, *rivals.get(section.base, ())}


def _maps(
    function: Function, place: Place, types: Types, reuse: float
) -> list[tuple[Section, str]]:
    choices = function.choices
    sections: list[Section] = []
    for _ in range(choices.weighted((6, 1), (3, 2), (1, 3))):
        is_record = function.frame.has_record() and choices.chance(0.2)
        section = WHOLE_RECORD if is_record else function.section(place, reuse)
        if can_join(section, sections):
            sections.append(section)
    return [(section, choices.weighted(*types)) for section in sections]


def choose_directive(
    function: Function, place: Place, name: str, maps: list[tuple[Section, str]]
) -> Directive:
    device = function.choices.weighted((14, None), (2, "d"), (1, "0"), (1, "1"))
    test = condition(function.choices, place) if function.choices.chance(0.12) else None
    return Directive(name, maps, device, test)


def _alone(function: Function, directive: Directive) -> Statement:
    statement = Statement([str(directive)], directive.run, mapped=directive.sections())
    (section, map_type), *others = directive.maps
    is_plain = not (others or directive.device or directive.test)
    if is_plain and section.base not in (RECORD, POINTER) and function.choices.chance(0.15):
        inner = Directive(directive.name, [(Section("p", "0", "count"), map_type)])
        return function.outlined(statement, section, [str(inner)])
    return statement


def enter_data(function: Function, place: Place) -> Statement:
    maps = _maps(function, place, ENTERING, 0.15)
    return _alone(function, choose_directive(function, place, "enter data", maps))


def attach(function: Function, place: Place) -> Statement | None:
    if not function.frame.has_record():
        return None
    maps = [(WHOLE_RECORD, "to"), (function.section(place, 0)._replace(base=POINTER), "to")]
    return _alone(function, choose_directive(function, place, "enter data", maps))


def exit_data(function: Function, place: Place) -> Statement:
    maps = _maps(function, place, EXITING, 0.95)
    return _alone(function, choose_directive(function, place, "exit data", maps))


def update(function: Function, place: Place) -> Statement:
    maps = _maps(function, place, [(1, function.choices.pick(["to", "from"]))], 0.95)
    # Clang refuses to update the record and its pointer's target at once.
    if {RECORD, POINTER} <= {section.base for section, _ in maps}:
        maps = maps[:1]
    return _alone(function, choose_directive(function, place, "update", maps))


def enter_and_exit(
    function: Function, place: Place, opening: Sequence[Maker] = ()
) -> Statement | None:
    """Unlike an entry alone, this can map an array that dies with the function."""
    if place.depth >= DEEPEST:
        return None
    enter = choose_directive(function, place, "enter data", _maps(function, place, ENTERING, 0.15))
    maps = [(section, function.choices.weighted(*EXITING)) for section, _ in enter.maps]
    leave, body = Directive("exit data", maps, enter.device, enter.test), Block(opening=opening)

    def run(machine: Machine) -> None:
        enter.run(machine)
        body.run(machine)
        if not machine.has_returned:
            leave.run(machine)

    return Statement([str(enter), body, str(leave)], run, mapped=enter.sections())


def data_region(
    function: Function, place: Place, opening: Sequence[Maker] = ()
) -> Statement | None:
    if place.depth >= DEEPEST:
        return None
    directive = choose_directive(function, place, "data", _maps(function, place, SCOPED, 0.25))
    body = Block(is_region=True, opening=opening)
    # The block must be valid while it is empty, so it cannot wait for a kernel to fill these.
    unfilled = [(section, "to") for section, map_type in directive.maps if map_type == "from"]
    if unfilled:
        fill = Directive("update", unfilled, directive.device, directive.test)
        body.statements.append(Statement([str(fill)], fill.run))

    def run(machine: Machine) -> None:
        entries, device = directive.entries(machine), directive.target(machine)
        if device:
            device.begin(entries)
        body.run(machine)
        require(directive.target(machine) is device)
        if device:
            machine.receive(device.end(entries))

    return Statement([str(directive), "{", body, "}"], run, mapped=directive.sections())


def set_default_device(function: Function, place: Place) -> Statement:
    number = function.choices.between(0, 1)

    def run(machine: Machine) -> None:
        machine.default_device = number

    return Statement([f"omp_set_default_device({number});"], run)


MAKERS: list[tuple[float, Maker]] = [
    (6, enter_data),
    (2, attach),
    (6, exit_data),
    (11, update),
    (3, enter_and_exit),
    (4, data_region),
    (0.5, set_default_device),
]

"""Statements that compute on a device."""

from dataclasses import dataclass, replace

from .devices import Device, require
from .directives import SCOPED, WHOLE_RECORD, Directive, Types, can_join, choose_directive
from .frame import PARAMETERS, STACK
from .function import Function, Maker, Place, Statement
from .machine import MEMBERS, POINTER, Machine, Section

WRITTEN: Types = [*SCOPED, (1.5, "from"), (0.3, "present, tofrom")]
READ: Types = [(12, "to"), (4, "tofrom"), (1, "alloc"), (0.5, "always, to"), (0.3, "present, to")]
FORMS = [(12, ""), (2, "teams distribute parallel for"), (1, "parallel for")]


@dataclass(frozen=True)
class Kernel:
    directive: Directive
    target: Section
    source: Section
    # Sections without a clause: whole arrays, which are mapped, and pointers, which are looked up.
    implicit: list[Section]
    overwrites: bool
    # It writes only the first half of its target, and the host then fills the rest.
    is_partial: bool
    # On a device, and not on the host, it also writes its source.
    writes_source: bool
    sums: bool

    def text(self, form: str) -> list[str]:
        target, source = self.target, self.source
        step = f"{target.at('i')} {'=' if self.overwrites else '+='} {source.at('i')} * 3 + i;"
        pragma = str(replace(self.directive, name=form))
        if self.sums:
            pragma += " map(tofrom: sum)" + (" reduction(+: sum)" if form else "")
            step = f"sum += {step}"
        if self.writes_source:
            step = f"{{ {step} if (!omp_is_initial_device()) {source.at('i')} ^= 5; }}"
        if not self.is_partial:
            return [pragma, f"for (long i = 0; i < {target.length}; i++) {step}"]
        half = f"({target.length}) / 2"
        rest = f"for (long i = {half}; i < {target.length}; i++) {target.at('i')} = i;"
        return [pragma, f"for (long i = 0; i < {half}; i++) {step}", rest]

    def run(self, machine: Machine, is_parallel: bool) -> None:
        target, source = machine.span(self.target), machine.span(self.source)
        is_ordered = self.is_partial or (is_parallel and target != source)
        require(not (target.meets(source) and is_ordered))
        entries, device = self.directive.entries(machine), self.directive.target(machine)
        entries += [
            machine.entry(array, "tofrom")
            for array in self.implicit
            if array.base not in PARAMETERS
        ]
        test = self.directive.test
        if (test and not test.holds(machine)) or not machine.launch() or not device:
            return
        is_new = not device.find(target)
        device.begin(entries)
        for entry in entries:
            if entry.pointer is not None:
                device.follow(entry.pointer, entry.span)
        self._compute(machine, device, is_new)
        machine.receive(device.end(entries))

    def _compute(self, machine: Machine, device: Device, is_new: bool) -> None:
        target, source = machine.span(self.target), machine.span(self.source)
        for span in [source] if self.overwrites else [source, target]:
            device.read(span)
        # What it leaves undefined must not outlive it.
        require(is_new or not self.is_partial)
        device.write(target)


def kernel(function: Function, place: Place) -> Statement:
    choices = function.choices
    target = function.section(place, 0.7)
    source = function.section(place, 0.6)._replace(length=target.length)
    maps = [(target, choices.weighted(*WRITTEN))]
    overwrites = maps[0][1] in ("from", "alloc")
    implicit: list[Section] = []
    if not can_join(source, [target]):
        source = target
    elif source.base in PARAMETERS and source.start == "0" and choices.chance(0.1):
        implicit.append(source)
    elif _is_array(source.base) and choices.chance(0.4):
        implicit.append(Section(source.base, "0", str(function.frame.capacity)))
    else:
        maps.append((source, choices.weighted(*READ)))
    if POINTER in (target.base, source.base):
        maps.append((WHOLE_RECORD, "to"))
    directive = choose_directive(function, place, "", choices.shuffled(maps))
    is_partial, writes_source = overwrites and choices.chance(0.2), choices.chance(0.12)
    chosen = Kernel(
        directive,
        target,
        source,
        implicit,
        overwrites,
        is_partial,
        writes_source,
        choices.chance(0.15),
    )
    form = choices.weighted(*FORMS)
    statement = Statement(
        chosen.text(form),
        lambda machine: chosen.run(machine, bool(form)),
        mapped=directive.sections(),
    )
    is_plain = not (implicit or directive.device or directive.test or chosen.sums)
    if is_plain and not {target.base, source.base} & {POINTER, *MEMBERS} and choices.chance(0.25):
        return _in_helper(function, statement, chosen, form)
    return statement


def _is_array(base: str) -> bool:
    return base == STACK or base.endswith("_global")


def _in_helper(function: Function, statement: Statement, outer: Kernel, form: str) -> Statement:
    names = {outer.source: Section("q", "0", "count"), outer.target: Section("p", "0", "count")}
    maps = [(names[section], map_type) for section, map_type in outer.directive.maps]
    inner = replace(
        outer, directive=Directive("", maps), target=names[outer.target], source=names[outer.source]
    )
    return function.outlined(statement, outer.target, inner.text(form), outer.source)


MAKERS: list[tuple[float, Maker]] = [(9, kernel)]

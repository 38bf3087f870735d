"""Statements that compute on a device."""

import copy
from dataclasses import dataclass, replace

from .devices import Device, require
from .directives import SCOPED, WHOLE_RECORD, Directive, Types, can_join, choose_directive
from .frame import PARAMETERS, STACK
from .function import Function, Maker, Place, Statement
from .machine import MEMBERS, POINTER, Machine, Section

WRITTEN: Types = [*SCOPED, (1.5, "from"), (0.3, "present, tofrom")]
READ: Types = [(12, "to"), (4, "tofrom"), (1, "alloc"), (0.5, "always, to"), (0.3, "present, to")]
FORMS = [(9, ""), (5, "teams distribute parallel for"), (1, "parallel for")]
# Loops over a length, by the elements that they write.
WHOLE = "for (long i = 0; i < {length}; i++)"
SOME = [
    "for (long i = 1; i < {length} - 1; i++)",
    "for (long i = 0; i < ({length}) / 2; i++)",
    "for (long i = 0; i < {length}; i += 2)",
    WHOLE + " if ({source} & 4)",
    WHOLE + " if (({length}) & 1)",
]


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
    # WHOLE, or one of SOME.
    loop: str
    # An empty section that it maps, and would read otherwise.
    halo: Section | None

    def text(self, form: str) -> list[str]:
        target, source = self.target, self.source
        term = f"(i < none ? {self.halo.at('i')} : i)" if self.halo else "i"
        step = f"{target.at('i')} {'=' if self.overwrites else '+='} {source.at('i')} * 3 + {term};"
        pragma = str(replace(self.directive, name=form))
        if self.sums:
            pragma += " map(tofrom: sum)" + (" reduction(+: sum)" if form else "")
            step = f"sum += {step}"
        if self.writes_source:
            step = f"{{ {step} if (!omp_is_initial_device()) {source.at('i')} ^= 5; }}"
        if not self.is_partial:
            return [
                pragma,
                f"{self.loop.format(length=target.length, source=source.at('i'))} {step}",
            ]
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
        if test and not test.holds(machine):
            return
        if not machine.launch():
            # The mock fails before it maps anything, but a real launch would not.
            copy.deepcopy(device or Device()).begin(entries)
            return
        if not device:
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
        for span in [source] if self.overwrites and self.loop == WHOLE else [source, target]:
            device.read(span)
        # What it leaves undefined must not outlive it.
        require(is_new or not self.is_partial)
        device.write(target)


def kernel(function: Function, place: Place) -> Statement:
    choices = function.choices
    target = function.section(place, 0.7)
    source = function.section(place, 0.6)._replace(length=target.length)
    maps = [(target, choices.weighted(*WRITTEN))]
    is_undefined = maps[0][1] in ("from", "alloc")
    overwrites = is_undefined or choices.chance(0.45)
    loop = choices.pick(SOME) if not is_undefined and choices.chance(0.35) else WHOLE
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
    halo = function.section(place, 0.5)._replace(length="none") if choices.chance(0.12) else None
    if halo and halo.base != POINTER and can_join(halo, [target, source]):
        maps.append((halo, choices.pick(["to", "tofrom"])))
    else:
        halo = None
    directive = choose_directive(function, place, "", choices.shuffled(maps))
    is_partial, writes_source = is_undefined and choices.chance(0.2), choices.chance(0.12)
    chosen = Kernel(
        directive,
        target,
        source,
        implicit,
        overwrites,
        is_partial,
        writes_source,
        choices.chance(0.15),
        loop,
        halo,
    )
    form = choices.weighted(*FORMS)
    statement = Statement(
        chosen.text(form),
        lambda machine: chosen.run(machine, bool(form)),
        mapped=directive.sections(),
    )
    is_plain = not (implicit or directive.device or directive.test or halo)
    if is_plain and not {target.base, source.base} & {POINTER, *MEMBERS} and choices.chance(0.4):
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

"""Writes the function that sets up memory, calls the nest, and prints the results."""

from choices import Choices

from .arithmetic import content
from .calls import Call
from .function import arguments
from .layouts import Style, choose_places
from .plan import LIMITS, Plan
from .tree import KEYS, element


def _bias(choices: Choices, kind: str, call: Call) -> str:
    least, most = LIMITS[kind]
    low, high = call.footprint.counters
    # The middle of an unsigned type is where its signed reading wraps.
    middle = most // 2 - 2 if least == 0 else -5
    bias = choices.pick([-low, most - high, least - low, middle])
    return f"({kind}){bias % 2**64:#x}"


def _row(choices: Choices, plan: Plan, call: Call) -> str:
    """One call's line of the table."""
    leader, pointers = plan.names.leader, plan.pointers
    extents = {name: it.extent(leader(name), call, plan.constants) for name, it in pointers.items()}
    pairs = [
        (first, second)
        for first in plan.names.written
        for second in pointers
        if first in pointers and second not in (first, KEYS)
        if pointers[first].element == pointers[second].element
    ]
    overlaps = call.may_overlap and not plan.disjoint
    fields = [str(call.values[name]) for name in plan.parameters]
    for name, place in choose_places(choices, extents, pairs if overlaps else []).items():
        fields.append(f"{{{place.block}, {place.elements}, {place.origin}, {place.fence_after:d}}}")
        if pointers[name].style is Style.ROWS:
            rows = call.footprint.span(name, 0).high + 1
            fields.append(f"{rows}, {choices.between(0, 2 if overlaps else 1)}")
    fields.append(_bias(choices, plan.biased, call) if plan.biased else "0")
    return f"{{{', '.join(fields)}, {call.overwrites:d}}},"


def _fields(plan: Plan) -> str:
    fields = [f"{plan.index} {name};" for name in plan.parameters]
    for name, layout in plan.pointers.items():
        fields.append(f"struct place {name};")
        if layout.style is Style.ROWS:
            fields.append(f"int {name}_rows, {name}_order;")
    return " ".join([*fields, f"{plan.biased or 'int'} bias;", "int overwrites;"])


def _memory(plan: Plan) -> list[str]:
    lines = []
    block = len(plan.pointers)
    for name, layout in plan.layouts.items():
        size, holds = f"sizeof({layout.element})", content(layout.element)
        if layout.style is Style.STATIC:
            array = f"{plan.name}_{name}"
            lines.append(f"watch({block}, {array}, sizeof {array}, {holds});")
            block += 1
            continue
        lines.append(f"void *{name} = new_array(&call->{name}, {size}, {holds});")
        if layout.style is Style.ROWS:
            length = plan.constants.get(layout.lengths[0], f"call->{layout.lengths[0]}")
            shape = f"call->{name}_rows, MAX({length}, 0) * {size}, call->{name}_order"
            lines.append(f"{name} = new_table({name}, {shape});")
        if name == plan.redirected:
            lines.append(f"void *twin = new_twin(&call->{name}, {size}, {holds});")
    return [*lines, f"watch({block}, results, sizeof results, {content(plan.scalar)});"]


def write_declarations(plan: Plan) -> list[str]:
    lines = []
    for name, layout in plan.layouts.items():
        if layout.style is Style.STATIC:
            rows = max(call.footprint.span(name, 0).high for call in plan.calls) + 1
            shape = [str(max(rows, 1)), *layout.lengths]
            lines.append(f"{layout.element} {element(f'{plan.name}_{name}', shape)};")
    if plan.in_struct:
        members = [
            plan.layouts[name].pointer(name) if name in plan.layouts else f"{plan.index} {name}"
            for name in plan.members
        ]
        lines.append(f"struct {plan.name}_world {{ {'; '.join(members)}; }};")
    return lines


def write_caller(choices: Choices, plan: Plan) -> str:
    spelling = {name: f"call->{name}" for name in [*plan.parameters, "bias"]}
    spelling["w"] = "&world"
    spelling["alpha"] = "3" if plan.arithmetic.is_integer else "0.7"
    is_exposed = plan.in_struct and "n" in plan.parameters
    spelling["mark"] = "call->overwrites ? &world.n : &spare" if is_exposed else "&spare"
    if plan.redirected:
        spelling["handle"] = f"call->overwrites ? &world.{plan.redirected} : (void *)&spare_base"
    else:
        spelling |= {"handle": "&spare_base", "twin": "0"}
    body = _memory(plan)
    if plan.in_struct:
        members = ", ".join(spelling.get(name, name) for name in plan.members)
        body.append(f"struct {plan.name}_world world = {{{members}}};")
    passed = ", ".join(spelling.get(name, name) for name in arguments(plan))
    body += ["clear_flags();", f"{plan.name}_nest({passed});", "print_flags();"]
    numbers = choices.weighted(
        (5, "WITH_ZEROS"), (3, "WITHOUT_ZEROS"), (1, "WHOLE"), (1, "WITH_EXTREMES")
    )
    if plan.in_struct and plan.names.swapped and plan.names.swapped[0] in plan.members:
        body += [
            f'printf("%d ", world.{plan.names.swapped[0]} == {it});' for it in plan.names.swapped
        ]
    return "\n".join(
        [
            f"DRIVER void {plan.name}(void) {{",
            f"  static const struct call {{ {_fields(plan)} }} calls[] = {{",
            *(f"    {_row(choices, plan, call)}" for call in plan.calls),
            "  };",
            f"  static {plan.scalar} results[2];",
            f"  numbers = {numbers};",
            *([f"  {plan.index} spare;"] if "mark" in plan.names.words else []),
            *(["  void *spare_base;"] if "handle" in plan.names.words else []),
            *(["  signal(SIGABRT, on_abort);"] if "abort" in plan.names.words else []),
            f"  for (const struct call *call = calls; call < calls + {len(plan.calls)}; call++) {{",
            *(f"    {line}" for line in [*body, "end_call();"]),
            "  }",
            "}",
        ]
    )

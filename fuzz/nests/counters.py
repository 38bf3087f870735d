"""The ways to count through a loop's range. None takes a counter outside that range."""

from dataclasses import dataclass, field

from choices import Choices

from .plan import LIMITS, Plan
from .tree import Loop


@dataclass(frozen=True)
class Header:
    text: str
    # The first lines of the body.
    prologue: list[str] = field(default_factory=list)


def _for(choices: Choices, loop: Loop, kind: str, name: str, low: str, high: str) -> str:
    """With an unsigned `kind`, a loop that counts down in steps needs room below `low`."""
    if not loop.down:
        has_room = not kind.startswith("unsigned") and "bias" not in high
        test = f"<= {high} - 1" if has_room and choices.chance(0.1) else f"< {high}"
        return f"for ({kind} {name} = {low}; {name} {test}; {name} += {loop.step})"
    if loop.step == 1 and kind.startswith("unsigned"):
        return f"for ({kind} {name} = {high}; {name}-- > {low};)"
    return f"for ({kind} {name} = {high} - 1; {name} >= {low}; {name} -= {loop.step})"


def _fits(plan: Plan, kind: str) -> bool:
    least, most = LIMITS[kind]
    reaches = [call.footprint.counters for call in plan.calls]
    return all(least <= low and high <= most for low, high in reaches)


def _through(choices: Choices, loop: Loop, kind: str, bias: str = "") -> Header:
    """Counts in another type, and perhaps from another origin."""
    raw = f"{loop.counter}_raw"
    low, high = (f"{bias and f'{bias} + '}({kind})({bound})" for bound in (loop.low, loop.high))
    value = raw
    if bias:
        value = f"({'long' if 'long' in kind else 'int'})({raw} - {bias})"
    return Header(_for(choices, loop, kind, raw, low, high), [f"Index {loop.counter} = {value};"])


def _wrapping(choices: Choices, loop: Loop) -> Header:
    """Passes through zero on its way. A narrow counter may end the loop early."""
    kind = choices.pick(["unsigned", "unsigned char", "unsigned short"])
    raw, end = f"{loop.counter}_raw", f"{loop.counter}_end"
    start = f"({kind})-{choices.pick([3, 20, 200])}"
    trips = f"({kind})MAX((long)({loop.high}) - {loop.low}, 0)"
    return Header(
        f"for ({kind} {raw} = {start}, {end} = {raw} + {trips}; {raw} != {end}; {raw}++)",
        [f"Index {loop.counter} = (Index)({kind})({raw} - {start}) + {loop.low};"],
    )


def choose_header(choices: Choices, plan: Plan, loop: Loop) -> Header:
    if not loop.rigid:
        if plan.biased and choices.chance(0.6):
            return _through(choices, loop, plan.biased, "bias")
        match choices.weighted((40, "plain"), (3, "other type"), (0.5, "wrapping")):
            case "other type":
                kind = choices.pick([kind for kind in LIMITS if _fits(plan, kind)])
                return _through(choices, loop, kind)
            case "wrapping" if loop.low.isdigit() and loop.step == 1 and not loop.down:
                return _wrapping(choices, loop)
    if loop.down and loop.step > 1 and plan.index.startswith("unsigned"):
        return _through(choices, loop, "long")
    return Header(_for(choices, loop, plan.index, loop.counter, loop.low, loop.high))

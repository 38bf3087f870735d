"""Conditions, switches and jumps."""

from .accesses import key
from .expressions import condition
from .scope import Block, Scope, braced


def if_else(scope: Scope, block: Block) -> list[str]:
    lines = braced(f"if ({condition(scope)})", block(scope.nested()))
    if scope.choices.chance(0.15):
        lines += braced(f"else if ({condition(scope)})", block(scope.nested()))
    if scope.choices.chance(0.5):
        lines += braced("else", block(scope.nested()))
    return lines


def switch(scope: Scope, block: Block) -> list[str]:
    choices = scope.choices
    selector = key(scope, uniform=scope.in_kernel and choices.chance(0.25))
    lines = [f"switch ({selector}{choices.pick((' & 3', ' % 5', ' & 7', ''))}) {{"]
    labels = [f"case {number}:" for number in choices.shuffled(range(4))[: choices.between(2, 3)]]
    if choices.chance(0.3):
        labels[0] += " case 4: case 7:"
    if choices.chance(0.6):
        labels.insert(choices.between(0, len(labels)), "default:")
    for label in labels:
        ending = "" if choices.chance(0.2) else "break;"
        lines += braced(label, block(scope.nested("break;")), ending)
    return [*lines, "}"]


def jump(scope: Scope) -> list[str]:
    return [f"if ({condition(scope)}) {scope.choices.pick(scope.jumps[::-1])}"]


def optional_call(scope: Scope) -> list[str]:
    """Its effects are not known, and most calls of the kernel skip it."""
    test = scope.choices.pick(("q == 1", "m > 2 * q + 3", "(u & 3) == 0", "!q && i == 5"))
    call = f"keep_integer({key(scope)});"
    if scope.choices.chance(0.3):
        call = f"if ({condition(scope)}) {call}"
    return braced(f"if ({test})", [call])


def forward_goto(scope: Scope, block: Block) -> list[str]:
    """No jump enters the scope of a declaration, since each block has its own braces."""
    label = scope.program.fresh("label")
    goto = f"goto {label};"
    inner = scope.nested(goto)
    first = [*braced("", block(inner.nested())), f"if ({condition(scope)}) {goto}"]
    if not scope.choices.chance(0.5):
        return [*first, *braced("", block(inner)), f"{label}:;"]
    # From one branch into another.
    return [
        *braced(f"if ({condition(scope, 0)})", first),
        *braced(f"if ({condition(scope, 0)})", braced(f"{label}:", block(scope.nested()))),
    ]

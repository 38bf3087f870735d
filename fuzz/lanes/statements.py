"""Chooses among the statements, and puts them into blocks."""

from collections.abc import Callable
from functools import partial

from . import assignments, branches, loops, privates
from .accesses import written
from .carried import carried
from .helpers import helper_call
from .rows import own_row
from .scope import Scope

_MOST_DEPTH = 4


def statement(scope: Scope) -> list[str]:
    scope.program.budget -= 1
    has_floats = any(each.is_float for each in scope.program.types)
    is_outermost = scope.depth == 0
    nests = scope.depth < _MOST_DEPTH and scope.program.budget > 0
    options: list[tuple[bool, float, Callable[[Scope], list[str]]]] = [
        (True, 5 if is_outermost else 14, assignments.assignment),
        (True, 5 if is_outermost else 3, assignments.declaration),
        (True, 4, assignments.guarded_assignment),
        (True, 0.5, assignments.through_pointer),
        (has_floats, 1.5, assignments.library_call),
        (scope.in_kernel, 4, assignments.store),
        (scope.in_kernel, 4 if is_outermost else 2, carried),
        (bool(scope.jumps), 0.7 if is_outermost else 2, branches.jump),
        (scope.in_kernel, 0.6, branches.optional_call),
        (True, 2 if is_outermost else 0.7, privates.private_array),
        (True, 1.2 if is_outermost else 0.4, privates.private_record),
        (bool(scope.records), 3, privates.record_copy),
        (scope.in_kernel and loops.has_room(scope), 0.8 if is_outermost else 0.2, own_row),
        (loops.has_room(scope), 0.3, privates.private_list),
        (nests, 8, partial(branches.if_else, block=block)),
        (nests, 1.3, partial(branches.switch, block=block)),
        (nests, 1, partial(branches.forward_goto, block=block)),
        (nests and loops.has_room(scope), 8, partial(loops.inner_loop, block=block)),
        (nests and scope.in_kernel, 2, partial(helper_call, block=block)),
    ]
    return scope.choices.weighted(*((weight, make) for fits, weight, make in options if fits))(
        scope
    )


def block(scope: Scope) -> list[str]:
    """At its end, a variable from outside takes in what the block has computed and not used."""
    outer = [*scope.variables]
    lines = statement(scope)
    for _ in range(scope.choices.weighted((4, 0), (4, 1), (2, 2))):
        if scope.program.budget > 0:
            lines += statement(scope)
    if total := assignments.live_sum(scope, scope.variables[len(outer) :]):
        place = written(scope, scope.choices.pick([each for each in outer if each.is_mutable]))
        lines.append(assignments.updated(scope, place, total))
    return lines

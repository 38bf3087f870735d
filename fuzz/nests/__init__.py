"""Random loop nests in C, for the loop optimizer.

A family makes a nest, and mutations disturb it. Then come the calls, and from their footprints the
layouts and sizes of the arrays. So no nest can leave its arrays, whatever its subscripts are.
"""

from collections.abc import Callable

from choices import Choices
from kind import DEAD_CODE, Kind

from . import products, solvers, sweeps
from .arithmetic import choose_arithmetic
from .caller import write_caller, write_declarations
from .freeform import freeform
from .function import write_function
from .mutations import mutate
from .plan import choose_plan
from .settings import settings
from .terms import Terms
from .tree import Node, overwrites_itself

# The weight of each family, and the share of its nests that compute with integers.
_FAMILIES: list[tuple[float, tuple[Callable[[Terms], list[Node]], float]]] = [
    (26, (freeform, 0.4)),
    (10, (products.product, 0.3)),
    (4, (products.triangular_product, 0.3)),
    (1, (products.blocked_product, 0.3)),
    (4, (products.contraction, 0.3)),
    (6, (products.convolution, 0.3)),
    (2.5, (products.scratch_row, 0.3)),
    (1.5, (products.temporary, 0.3)),
    (3, (solvers.factorization, 0.2)),
    (3, (solvers.substitution, 0.2)),
    (2.5, (solvers.interval_table, 0.7)),
    (2.5, (solvers.shortest_paths, 0.7)),
    (6, (sweeps.stencil_in_time, 0.25)),
    (6, (sweeps.wavefront, 0.5)),
    (5, (sweeps.row_recurrence, 0.3)),
    (7, (sweeps.passes, 0.3)),
    (7, (sweeps.reduction, 0.7)),
    (3, (sweeps.transposition, 0.4)),
]


def case(choices: Choices, name: str) -> str:
    family, integers = choices.weighted(*_FAMILIES)
    terms = Terms(choices, choose_arithmetic(choices, integers))
    nest = family(terms)
    for _ in range(choices.weighted((2, 0), (4, 1), (3, 2), (1, 3))):
        mutate(terms, nest)
    plan = choose_plan(choices, name, nest, terms.arithmetic)
    parts = [*write_declarations(plan), write_function(choices, plan), write_caller(choices, plan)]
    return "\n".join(parts + [DEAD_CODE] * overwrites_itself(nest)) + "\n"


KIND = Kind(
    name="nests",
    suffix=".c",
    cases_per_file=50,
    remarks="ferrite-loops",
    ran="optimized version ran",
    prelude='#include "nests.h"\n',
    case=case,
    settings=settings,
)

"""The nests that are run over random shapes: those of the benchmark's kernels, and generated ones.

A nest has the extents n, m, p and q. It writes C, and reads A and B.
"""

import itertools
from dataclasses import dataclass, replace
from enum import Enum
from random import Random

EXTENTS = "nmpq"
ARRAYS = "CAB"
TYPES = {"d": "double", "f": "float", "i": "int", "h": "short", "B": "unsigned char"}
LOOPS = {"i": "n", "j": "m", "k": "p", "l": "q"}


class Layout(Enum):
    DENSE = "dense"
    # Each array's row length is an argument of its own.
    PADDED = "padded"
    # Arrays of two dimensions are tables of rows.
    TABLE = "table"


@dataclass(frozen=True)
class Nest:
    name: str
    # The dimensions of each array: a comma between two of them, and a space between two arrays.
    dimensions: str
    code: str
    # A letter of TYPES for each array.
    types: str = "ddd"
    layout: Layout = Layout.DENSE
    # The extents whose product is its work, if that is not each one once.
    work: str = ""

    @property
    def arrays(self) -> list[list[str]]:
        return [each.split(",") for each in f"{self.dimensions} 1 1".split()[: len(ARRAYS)]]

    @property
    def extents(self) -> str:
        ends = self.dimensions + "".join(n for n in EXTENTS if f", {n})" in self.code)
        return self.work or "".join(name for name in EXTENTS if name in ends)

    @property
    def has_guard(self) -> bool:
        return "!= 0" in self.code

    def is_table(self, dimensions: list[str]) -> bool:
        return self.layout is Layout.TABLE and len(dimensions) == 2

    def source(self) -> str:
        lines, pointers = [], []
        for name, letter, dimensions in zip(ARRAYS, self.types, self.arrays, strict=True):
            own, subscripts = name.lower(), [f"s{at}" for at in range(len(dimensions))]
            last = f"ld{own}" if self.layout is Layout.PADDED else dimensions[-1]
            offset = "(s0)"
            for subscript, size in zip(subscripts[1:], [*dimensions[1:-1], last], strict=False):
                offset = f"({offset} * ({size}) + ({subscript}))"
            is_table = self.is_table(dimensions)
            element = f"{own}[s0][s1]" if is_table else f"{own}[{offset}]"
            lines += [f"#undef {name}", f"#define {name}({', '.join(subscripts)}) {element}"]
            pointers.append(f"{TYPES[letter]} *{'*' * is_table}{own}")
        sizes = ", ".join(f"int {name}" for name in EXTENTS)
        head = f"void {self.name}({sizes}, {', '.join(pointers)}, int ldc, int lda, int ldb)"
        return "\n".join([*lines, f"{head} {{", f"  {self.code}", "}\n"])


PRELUDE = """#include <math.h>
#define T __typeof__(*c)
#define FROM(i, first, end) for (int i = first; i < end; i++)
#define FOR(i, end) FROM(i, 0, end)
"""


def _loops(order: str) -> str:
    return "".join(f"FOR({counter}, {LOOPS[counter]}) " for counter in order)


def _sum(outer: str, inner: str, element: str, term: str, kind: str = "T") -> str:
    return f"{_loops(outer)}{{ {kind} s = 0; {_loops(inner)}s += {term}; {element} = s; }}"


def written() -> list[Nest]:
    product, step = "n,m n,p p,m", "C(i, j) += A(i, k) * B(k, j);"
    dot, rows = _sum("ij", "k", "C(i, j)", "A(i, k) * B(j, k)"), "n,m n,p m,p"
    matvec = Nest("matvec", "n n,m m", _sum("i", "j", "C(i)", "A(i, j) * B(j)", "double"))
    recurrence = "FOR(i, n) FROM(j, 1, m) C(i, j) = 0.5 * C(i, j - 1) + A(i, j);"
    transpose = Nest("transpose", "n,m m,n", _loops("ij") + "C(i, j) = A(j, i);")
    correlation = Nest("correlation", "n n+m m", _sum("i", "j", "C(i)", "A(i + j) * B(j)"), "fff")
    around = "(C(i, j + 1) + C(i + 2, j + 1) + C(i + 1, j) + C(i + 1, j + 2)) * 0.25"
    strips = "for (int x = 0; x < m; x += 8) FROM(i, 1, n) for (int j = x; j < m && j < x + 8; j++)"
    strips += " C(i, j) = C(i - 1, j) + A(i, j) + B(j, i);"
    relax = "{ T x = A(i, k) + B(k, j); C(i, j) = x < C(i, j) ? x : C(i, j); }"
    orders = ["".join(order) for order in itertools.permutations("ijk")]
    nests = [Nest(f"product_{order}", product, _loops(order) + step) for order in orders]
    return [
        *nests,
        replace(nests[1], name="product_padded", layout=Layout.PADDED),
        replace(nests[0], name="product_of_rows", layout=Layout.TABLE, types="iii"),
        Nest("product_float", product, _sum("ij", "k", "C(i, j)", "A(i, k) * B(k, j)"), "fff"),
        Nest("product_bytes", product, _loops("ikj") + "C(i, j) |= A(i, k) & B(k, j);", "BBB"),
        Nest("product_guarded", product, f"{_loops('ikj')}if (A(i, k) != 0) {step}"),
        Nest(
            "product_masked_rows", "n,m n p,m", _loops("ijk") + "if (A(i) != 0) C(i, j) += B(k, j);"
        ),
        Nest("dots", rows, dot),
        Nest("dots_int16", rows, dot, "ihh"),
        Nest(
            "gram",
            "n,n n,p",
            "FOR(i, n) FOR(j, i + 1) FOR(k, p) C(i, j) += A(i, k) * A(j, k);",
            work="nnp",
        ),
        Nest("triangular", "n,m n,n n,m", f"{_loops('ij')}FROM(k, i, n) {step}", work="nnm"),
        Nest("distances", rows, _sum("ij", "k", "C(i, j)", "fabsf(A(i, k) - B(j, k))"), "fff"),
        Nest("min_plus", product, _loops("ijk") + relax, "iii"),
        Nest(
            "lu",
            "n,n",
            "FOR(k, n) FROM(i, k + 1, n) FROM(j, k + 1, n) C(i, j) -= 1e-9 * C(i, k) * C(k, j);",
            work="nnn",
        ),
        Nest(
            "contraction", "n,m,p n,m,q q,p", _loops("ijkl") + "C(i, j, k) += A(i, j, l) * B(l, k);"
        ),
        matvec,
        replace(matvec, name="matvec_of_rows", layout=Layout.TABLE),
        replace(matvec, name="matvec_int", types="iii", code=matvec.code.replace("double", "T")),
        Nest("matvec_transposed", "m n,m n", _loops("ji") + "C(j) += A(i, j) * B(i);"),
        Nest("matvec_by_columns", "m n,m n", _loops("ij") + "C(j) += A(i, j) * B(i);"),
        Nest("column_sums", "m n,m", _sum("j", "i", "C(j)", "A(i, j)"), "fff", Layout.PADDED),
        Nest("column_maxima", "m n,m", _loops("ji") + "if (A(i, j) > C(j)) C(j) = A(i, j);"),
        Nest(
            "rare_divisions", "n,m n,m", _loops("ji") + "if (A(i, j) != 0) C(i, j) = 1 / A(i, j);"
        ),
        transpose,
        replace(transpose, name="transpose_bytes", types="BBB"),
        Nest(
            "column_walk",
            "n,m n,m n,m",
            _loops("ji") + "C(i, j) = A(i, j) * B(i, j);",
            layout=Layout.PADDED,
        ),
        Nest("recursive_filter", "n,m n,m", recurrence),
        Nest("filter_of_rows", "n,m n,m", recurrence, layout=Layout.TABLE),
        correlation,
        replace(correlation, name="correlation_int16", types="ihh"),
        Nest(
            "convolution",
            "n,m n+p,m+q p,q",
            _sum("ij", "kl", "C(i, j)", "A(i + k, j + l) * B(k, l)"),
            "fff",
        ),
        Nest("seidel", "n+2,m+2", f"{_loops('kij')}C(i + 1, j + 1) = {around};"),
        Nest(
            "two_passes",
            "n,m n,m n,m",
            f"{_loops('ij')}C(i, j) += A(i, j); {_loops('ij')}C(i, j) *= B(i, j);",
        ),
        Nest("repeated", "n,m n,m", _loops("kij") + "C(i, j) = 0.5 * C(i, j) + A(i, j);"),
        Nest("own_strips", "n,m n,m m,n", strips, "fff"),
    ]


def generate(name: str, random: Random) -> Nest:
    counters = "ijkl"[: random.choice([2, 2, 3, 3, 3, 4])]
    types = random.choice(["ddd", "ddd", "fff", "fff", "iii", "ihh", "iBB", "hhh"])
    subscripts = [random.sample(counters, random.randint(1, min(len(counters), 3))) for _ in ARRAYS]
    summed = "".join(counter for counter in counters if counter not in subscripts[0])
    if summed and summed[0] not in subscripts[1] and random.random() < 0.5:
        subscripts[1][-1] += f"+{summed[0]}"
    elements = [f"{own}({', '.join(at)})" for own, at in zip(ARRAYS, subscripts, strict=True)]
    c, a, b = elements
    term = random.choice(
        [f"{a} * {b}", f"{a} * {b}", f"({a} - {b}) * ({a} - {b})", f"({a} > {b} ? {a} : {b})"]
    )
    guard = f"if ({a} != 0) " if random.random() < 0.2 else ""
    order = "".join(random.sample(counters, len(counters)))
    if summed and not guard and random.random() < 0.5:
        outer = "".join(counter for counter in order if counter not in summed)
        code = _sum(outer, summed, c, term, TYPES[types[0]])
    else:
        code = f"{_loops(order)}{guard}{c} += {term};"
    dimensions = " ".join(",".join(at) for at in subscripts).translate(str.maketrans(LOOPS))
    layout = random.choice([Layout.DENSE, Layout.DENSE, Layout.PADDED, Layout.TABLE])
    return Nest(name, dimensions, code, types, layout)

#!/usr/bin/env python3
"""Prints a C function that is costly to optimize, in a size of your choice.

Usage: costly.py <name> <size>
"""

import sys

IJ = "for (long i = 0; i < n; i++) for (long j = 0; j < n; j++)"
JI = "for (long j = 0; j < n; j++) for (long i = 0; i < n; i++)"
K = "for (long k = 0; k < n; k++)"


def each(size: int, pattern: str) -> str:
    """Repeats a pattern, with its number for each @."""
    return "".join(pattern.replace("@", str(number)) for number in range(size))


def function(parameters: str, body: str) -> str:
    return f"void other(long);\nvoid costly(long n{parameters}) {{\n{body}\n}}"


def arrays(size: int) -> str:
    """One nest, in which each pair of arrays may overlap."""
    body = each(size, "a@[i][j] += b@[i][j];\n")
    return function(each(size, ", double a@[n][n], double b@[n][n]"), f"{JI} {{\n{body}}}")


def kernels(size: int) -> str:
    """One nest, in which each statement is worth a register kernel."""
    parameters = ", double a[n][n], double b[n][n]" + each(size, ", double c@[restrict n][n]")
    body = each(size, "c@[i][j] += a[i + @][k] * b[k][j];\n")
    return function(parameters, f"{IJ} {K} {{\n{body}}}")


def sums(size: int) -> str:
    """The same with scalar accumulators."""
    parameters = ", float a[n][n], float b[n][n]" + each(size, ", float c@[restrict n][n]")
    before, after = each(size, "float s@ = @;\n"), each(size, "c@[i][j] = s@;\n")
    body = each(size, "s@ += a[i + @][k] * b[k][j];\n")
    return function(parameters, f"{IJ} {{\n{before}{K} {{\n{body}}}\n{after}}}")


def byte_kernels(size: int) -> str:
    """Triangular kernels on bytes, whose masks have many lanes."""
    parameters = ", char *a, char *b" + each(size, ", char *restrict c@")
    body = each(size, "c@[i * n + j] += a[(i + @) * n + k] * b[j * n + k];\n")
    triangle = "for (long j = 0; j <= i; j++) for (long k = 0; k <= j; k++)"
    return function(parameters, f"for (long i = 0; i < n; i++) {triangle} {{\n{body}}}")


def loads(size: int) -> str:
    """One nest whose stores may overwrite each array's address and stride."""
    body = each(size, "m[@].at[i * m[@].stride + j] += 1;\n")
    matrix = "struct matrix { char *at; long stride; };\n"
    return matrix + function(", struct matrix *m", f"{JI} {{\n{body}}}")


def tangle(size: int) -> str:
    """A nest that uses up any quota, inside `size` loops that each have another nest too."""
    steps = each(40, "x[i + @][j][k] += x[j][j + @][i] * x[k][i][k + @];\n")
    outer = each(size, f"for (long t@ = 0; t@ < n; t@++) {{\n{IJ} x[t@][i][j] *= 2;\n")
    return function(", double x[n][n][n]", f"{outer}{IJ} {K} {{\n{steps}}}{'}' * size}")


def fields(size: int) -> str:
    """A sweep down the columns of a grid, with a statement for each field of a cell."""
    body = each(size, "u[z][y][x][@] -= c[z][y][x] * u[z - 1][y][x][@];\n")
    columns = "for (long x = 0; x < n; x++) for (long y = 0; y < n; y++)"
    parameters = f", double u[n][n][n][{size}], double c[restrict n][n][n]"
    return function(parameters, f"{columns} for (long z = 1; z < n; z++) {{\n{body}}}")


def chain(size: int) -> str:
    """One expression of twice `size` operations, each of which needs the last."""
    steps = each(size, "x = x * x; x = x - @;\n")
    return function(", double a[n][n]", f"{JI} {{\ndouble x = a[i][j];\n{steps}a[i][j] = x;\n}}")


def mesh(size: int) -> str:
    """Values that are each used twice, and a store of every tenth."""
    steps = (
        f"double v{k} = v{k - 1} * v{k // 2} + b[i][j + {k % 50}];\n"
        + (f"a[i][j][{k // 10}] = v{k};\n" if k % 10 == 0 else "")
        for k in range(1, size + 1)
    )
    parameters = f", double a[restrict n][n][{size // 10 + 1}], double b[n][n]"
    return function(parameters, f"{JI} {{\ndouble v0 = b[i][j];\n{''.join(steps)}}}")


def nests(size: int) -> str:
    """Nests that gain, between calls."""
    body = each(size, f"{JI} a[i][j] += b[i][j + @];\nother(@);\n")
    return function(", double a[n][n], double b[n][n]", body)


def adjacent(size: int) -> str:
    """The same with nothing between them."""
    body = each(size, f"{JI} a[i][j] += b[i][j + @];\n")
    return function(", double a[n][n], double b[n][n]", body)


def refused(size: int) -> str:
    """Nests that are not modelled, or gain nothing."""
    body = f"{IJ} other(i + @);\n{K} a[0][k] += @;\n{IJ} a[i][j] += b[i][j + @];\n"
    return function(", double a[n][n], double b[n][n]", each(size, body))


def transfers(size: int) -> str:
    """Transfers, each with work to overlap."""
    body = f"#pragma omp target update to(a[@:n])\n{K} b[k] += @;\nother(@);\n"
    return function(", double *a, double *b", each(size, body))


def stream(size: int) -> str:
    """The same with no call to end a window."""
    body = f"#pragma omp target update to(a[@:n])\n{K} b[k] += @;\n"
    return function(", double *a, double *b", each(size, body))


PROGRAMS = (
    arrays,
    kernels,
    sums,
    byte_kernels,
    loads,
    tangle,
    fields,
    chain,
    mesh,
    nests,
    adjacent,
    refused,
    transfers,
    stream,
)

if __name__ == "__main__":
    name, size = sys.argv[1:]
    print({program.__name__: program for program in PROGRAMS}[name](int(size)))

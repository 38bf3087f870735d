// Hundreds of stores, and thousands of operations in one expression, are optimized like a few.
//
// RUN: %same %s %trace %if avx512f %{ -march=x86-64-v3 %disable=dispatch %} | FileCheck %s
// RUN: %same %s %trace %disable=kernels | FileCheck %s --check-prefix=SCALAR

#include "Inputs/arrays.h"

#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n)                                                                              \
  TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4) TEN(F, n##5) TEN(F, n##6)       \
  TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)

NOINLINE void fields(int n, double u[n][n][n][200]) {
#define FIELD(m) u[z][y][x][m - 100] -= u[z - 1][y][x][m - 100] / 2;
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops interchanged
  for (int x = 0; x < n; x++)
    for (int y = 0; y < n; y++)
      for (int z = 1; z < n; z++) { HUNDRED(FIELD, 1) HUNDRED(FIELD, 2) }
}

NOINLINE void chain(int n, double a[n][n]) {
#define LINK(m) x = x * x, x = x - m / 999.0, x = x / 2, x = x * a[i][j];
  // CHECK: :[[@LINE+2]]:{{.*}} optimized: 4 iterations at a time
  // SCALAR: :[[@LINE+1]]:{{.*}} optimized: scalars expanded, loops split, loops interchanged{{;| \[}}
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double x = a[i][j];
      HUNDRED(LINK, 1) HUNDRED(LINK, 2) HUNDRED(LINK, 3) HUNDRED(LINK, 4)
      a[i][j] = x;
    }
}

int main(void) {
  // CHECK: ferrite: fields:{{[0-9]+}}: optimized version ran
  size_t count = 27 * 27 * 27 * 200;
  double *cells = malloc(count * sizeof(double));
  fill(cells, count);
  fields(opaque(27), (void *)cells);
  show("fields", cells, count * sizeof(double));
  // CHECK: ferrite: chain:{{[0-9]+}}: optimized version ran
  COMPARE(chain(opaque(199), A));
}

// C += A * B in the loop order k, i, j, on static arrays that are partly used.
// Group: products
#include "driver.h"

#define MAX CAPACITY(1010)

static double a[MAX][MAX], b[MAX][MAX], c[MAX][MAX];

KERNEL void multiply(int n, int m, int p) {
  for (int k = 0; k < p; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        c[i][j] += a[i][k] * b[k][j];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  use_as_input(F64, a, sizeof a);
  use_as_input(F64, b, sizeof b);
  use_as_output(F64, c, sizeof c);
  TIME_OR_BLAS(multiply(n, m, p), cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, m, p, 1,
                                              *a, MAX, *b, MAX, 1, *c, MAX));
}

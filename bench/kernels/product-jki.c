// C += A * B in the loop order j, k, i, on variable-length arrays.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  for (int j = 0; j < m; j++)
    for (int k = 0; k < p; k++)
      for (int i = 0; i < n; i++)
        c[i][j] += a[i][k] * b[k][j];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F64, n, p), *b = new_input(F64, p, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, p, c, a, b), GEMM(cblas_dgemm, n, m, p, 1, a, b, 1, c));
}

// C = alpha * A * B + beta * C, scaled after the sum.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, int p, double alpha, double beta, double c[n][m], double a[n][p],
                     double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i][k] * b[k][j];
      c[i][j] = alpha * sum + beta * c[i][j];
    }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F64, n, p), *b = new_input(F64, p, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, p, 1.3, 0.7, c, a, b), GEMM(cblas_dgemm, n, m, p, 1.3, a, b, 0.7, c));
}

// C += A * B in the loop order k, j, i, on flat arrays with int subscripts.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F64, n, p), *b = new_input(F64, p, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, p, c, a, b), GEMM(cblas_dgemm, n, m, p, 1, a, b, 1, c));
}

// C = A * B, with each element summed in a local variable.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, int p, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F64, n, p), *b = new_input(F64, p, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, p, c, a, b), GEMM(cblas_dgemm, n, m, p, 1, a, b, 0, c));
}

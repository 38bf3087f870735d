// C += A * B in the loop order j, i, k, on flat arrays with size_t subscripts.
// Group: products
#include "driver.h"

KERNEL void multiply(size_t n, size_t m, size_t p, double *c, const double *a, const double *b) {
  for (size_t j = 0; j < m; j++)
    for (size_t i = 0; i < n; i++)
      for (size_t k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

void benchmark(void) {
  size_t n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F64, n, p), *b = new_input(F64, p, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, p, c, a, b), GEMM(cblas_dgemm, n, m, p, 1, a, b, 1, c));
}

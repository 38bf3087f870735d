// C = A * B in single precision, with each element cleared just before its sum.
// Group: products
#include "driver.h"

KERNEL void multiply(size_t n, size_t m, size_t p, float *c, const float *a, const float *b) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) {
      c[i * m + j] = 0;
      for (size_t k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
    }
}

void benchmark(void) {
  size_t n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F32, n, p), *b = new_input(F32, p, m), *c = new_output(F32, n, m);
  TIME_OR_BLAS(multiply(n, m, p, c, a, b), GEMM(cblas_sgemm, n, m, p, 1, a, b, 0, c));
}

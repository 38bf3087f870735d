// C = A * transpose(A), in full.
// Group: products
#include "driver.h"

KERNEL void gram(size_t n, size_t p, double *c, const double *a) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) {
      double sum = 0;
      for (size_t k = 0; k < p; k++)
        sum += a[i * p + k] * a[j * p + k];
      c[i * n + j] = sum;
    }
}

void benchmark(void) {
  size_t n = SIZE(1003), p = SIZE(1009);
  void *a = new_input(F64, n, p), *c = new_output(F64, n, n);
  TIME_OR_BLAS(gram(n, p, c, a), cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, p, 1, a,
                                             p, a, p, 0, c, n));
}

// A BLAS-style product of submatrices, with size_t counters.
#include "driver.h"

KERNEL void gemm(size_t m, size_t n, size_t k, double alpha, const double *a, size_t lda,
                 const double *b, size_t ldb, double beta, double *c, size_t ldc) {
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < n; j++) {
      double acc = 0;
      for (size_t p = 0; p < k; p++)
        acc += a[i * lda + p] * b[p * ldb + j];
      if (beta == 0)
        c[i * ldc + j] = alpha * acc;
      else
        c[i * ldc + j] = alpha * acc + beta * c[i * ldc + j];
    }
}

void benchmark(void) {
  int n = SIZE(450), ld = n + 14;
  double *a = new_input(F64, n, ld), *b = new_input(F64, n, ld), *c = new_output(F64, n, ld);
  TIME(gemm(n, n, n, 1.5, a, ld, b, ld, 0.5, c, ld));
}

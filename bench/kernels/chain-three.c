// E = (A * B) * (C * D) on square matrices, as three nests in one function.
// Group: products
#include "driver.h"

KERNEL void chain(int n, double *e, double *ab, double *cd, const double *a, const double *b,
                  const double *c, const double *d) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      ab[i * n + j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += c[i * n + k] * d[k * n + j];
      cd[i * n + j] = sum;
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += ab[i * n + k] * cd[k * n + j];
      e[i * n + j] = sum;
    }
}

void benchmark(void) {
  int n = SIZE(997);
  void *a = new_input(F64, n, n), *b = new_input(F64, n, n), *ab = new_output(F64, n, n);
  void *c = new_input(F64, n, n), *d = new_input(F64, n, n), *cd = new_output(F64, n, n);
  void *e = new_output(F64, n, n);
  TIME_OR_BLAS(chain(n, e, ab, cd, a, b, c, d), {
    GEMM(cblas_dgemm, n, n, n, 1, a, b, 0, ab);
    GEMM(cblas_dgemm, n, n, n, 1, c, d, 0, cd);
    GEMM(cblas_dgemm, n, n, n, 1, ab, cd, 0, e);
  });
}

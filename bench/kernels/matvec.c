// y = A * x.
// Group: others
#include "driver.h"

KERNEL void multiply(int n, int m, double *y, const double *a, const double *x) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++)
      sum += a[i * m + j] * x[j];
    y[i] = sum;
  }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *a = new_input(F64, n, m), *x = new_input(F64, 1, m), *y = new_output(F64, 1, n);
  TIME_OR_BLAS(multiply(n, m, y, a, x),
               cblas_dgemv(CblasRowMajor, CblasNoTrans, n, m, 1, a, m, x, 1, 0, y, 1));
}

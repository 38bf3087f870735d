// y = transpose(A) * (A * x), in two passes over A.
// Group: others
#include "driver.h"

KERNEL void multiply(int n, int m, double y[m], double ax[n], double a[n][m], double x[m]) {
  for (int i = 0; i < n; i++) {
    ax[i] = 0;
    for (int j = 0; j < m; j++)
      ax[i] += a[i][j] * x[j];
  }

  for (int j = 0; j < m; j++)
    y[j] = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[j] += a[i][j] * ax[i];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *a = new_input(F64, n, m), *x = new_input(F64, 1, m);
  void *ax = new_output(F64, 1, n), *y = new_output(F64, 1, m);
  TIME_OR_BLAS(multiply(n, m, y, ax, a, x), {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, m, 1, a, m, x, 1, 0, ax, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, n, m, 1, a, m, ax, 1, 0, y, 1);
  });
}

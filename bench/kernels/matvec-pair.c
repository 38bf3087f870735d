// y += A * x and v += transpose(A) * u, as two nests over one matrix.
// Group: others
#include "driver.h"

KERNEL void multiply(int n, int m, double y[n], double v[m], double a[n][m], double x[m],
                     double u[n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i] += a[i][j] * x[j];

  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      v[j] += a[i][j] * u[i];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *a = new_input(F64, n, m), *x = new_input(F64, 1, m), *u = new_input(F64, 1, n);
  void *y = new_output(F64, 1, n), *v = new_output(F64, 1, m);
  TIME_OR_BLAS(multiply(n, m, y, v, a, x, u), {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, m, 1, a, m, x, 1, 1, y, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, n, m, 1, a, m, u, 1, 1, v, 1);
  });
}

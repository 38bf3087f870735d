// y += transpose(A) * x, walking down the columns of A.
// Group: others
#include "driver.h"

KERNEL void multiply(int n, int m, double y[m], double a[n][m], double x[n]) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[j] += a[i][j] * x[i];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *a = new_input(F64, n, m), *x = new_input(F64, 1, n), *y = new_output(F64, 1, m);
  TIME_OR_BLAS(multiply(n, m, y, a, x),
               cblas_dgemv(CblasRowMajor, CblasTrans, n, m, 1, a, m, x, 1, 1, y, 1));
}

// B = alpha * U * B in place, where U is upper triangular with ones on its diagonal.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, double alpha, double b[n][m], double u[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      for (int k = i + 1; k < n; k++)
        b[i][j] += u[i][k] * b[k][j];
      b[i][j] *= alpha;
    }
}

void benchmark(void) {
  int n = SIZE(797), m = SIZE(811);
  void *u = new_input(F64, n, n), *b = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, 0.7, b, u),
               cblas_dtrmm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, n, m, 0.7,
                           u, n, b, m));
}

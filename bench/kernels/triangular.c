// C = L * B, where L is lower triangular.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, double c[n][m], double l[n][n], double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] = 0;
      for (int k = 0; k <= i; k++)
        c[i][j] += l[i][k] * b[k][j];
    }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *l = new_input(F64, n, n), *b = new_input(F64, n, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, c, l, b), {
    cblas_dcopy(n * m, b, 1, c, 1);
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, m, 1, l, n, c,
                m);
  });
}

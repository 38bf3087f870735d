// C += A * transpose(A), on the lower triangle only.
// Group: products
#include "driver.h"

KERNEL void gram(int n, int p, double c[n][n], double a[n][p]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * a[j][k];
}

void benchmark(void) {
  int n = SIZE(1003), p = SIZE(1009);
  void *a = new_input(F64, n, p), *c = new_output(F64, n, n);
  TIME_OR_BLAS(gram(n, p, c, a),
               cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, p, 1, a, p, 1, c, n));
}

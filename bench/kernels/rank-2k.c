// C = beta * C + A * transpose(B) + B * transpose(A), on the lower triangle only.
// Group: products
#include "driver.h"

KERNEL void update(int n, int p, double beta, double c[n][n], double a[n][p], double b[n][p]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      c[i][j] *= beta;
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[j][k] + b[i][k] * a[j][k];
    }
}

void benchmark(void) {
  int n = SIZE(1003), p = SIZE(1009);
  void *a = new_input(F64, n, p), *b = new_input(F64, n, p), *c = new_output(F64, n, n);
  TIME_OR_BLAS(update(n, p, 1.3, c, a, b), cblas_dsyr2k(CblasRowMajor, CblasLower, CblasNoTrans, n,
                                                        p, 1, a, p, b, p, 1.3, c, n));
}

// C = alpha * S * B + beta * C, where S is symmetric and only its lower triangle is stored.
// Each element of S serves twice: in its own row, through a scalar, and in its mirror image's.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, double alpha, double beta, double c[n][m], double s[n][n],
                     double b[n][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < i; k++) {
        sum += s[i][k] * b[k][j];
        c[k][j] += alpha * s[i][k] * b[i][j];
      }
      c[i][j] = beta * c[i][j] + alpha * (sum + s[i][i] * b[i][j]);
    }
}

void benchmark(void) {
  int n = SIZE(601), m = SIZE(599);
  void *s = new_input(F64, n, n), *b = new_input(F64, n, m), *c = new_output(F64, n, m);
  TIME_OR_BLAS(multiply(n, m, 0.7, 1.3, c, s, b),
               cblas_dsymm(CblasRowMajor, CblasLeft, CblasLower, n, m, 0.7, s, n, b, m, 1.3, c, m));
}

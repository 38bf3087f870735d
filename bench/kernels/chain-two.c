// D = (A * B) * C, as two nests in one function.
// Group: products
#include "driver.h"

KERNEL void chain(int n, int m, int p, int q, double d[n][q], double ab[n][m], double a[n][p],
                  double b[p][m], double c[m][q]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      ab[i][j] = 0;
      for (int k = 0; k < p; k++)
        ab[i][j] += a[i][k] * b[k][j];
    }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < q; j++) {
      d[i][j] = 0;
      for (int k = 0; k < m; k++)
        d[i][j] += ab[i][k] * c[k][j];
    }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009), q = SIZE(991);
  void *a = new_input(F64, n, p), *b = new_input(F64, p, m), *c = new_input(F64, m, q);
  void *ab = new_output(F64, n, m), *d = new_output(F64, n, q);
  TIME_OR_BLAS(chain(n, m, p, q, d, ab, a, b, c), {
    GEMM(cblas_dgemm, n, m, p, 1, a, b, 0, ab);
    GEMM(cblas_dgemm, n, q, m, 1, ab, c, 0, d);
  });
}

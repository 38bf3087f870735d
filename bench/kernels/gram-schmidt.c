// A = Q * R by modified Gram-Schmidt on the columns of A, which it uses up.
// Group: factorizations
#include "driver.h"

#include <math.h>

KERNEL void factorize(int n, int m, double q[n][m], double r[m][m], double a[n][m]) {
  for (int k = 0; k < m; k++) {
    double squares = 0;
    for (int i = 0; i < n; i++)
      squares += a[i][k] * a[i][k];
    r[k][k] = sqrt(squares);
    for (int i = 0; i < n; i++)
      q[i][k] = a[i][k] / r[k][k];

    for (int j = k + 1; j < m; j++) {
      double dot = 0;
      for (int i = 0; i < n; i++)
        dot += q[i][k] * a[i][j];
      r[k][j] = dot;
      for (int i = 0; i < n; i++)
        a[i][j] -= dot * q[i][k];
    }
  }
}

void benchmark(void) {
  // More rows than columns keep the columns independent.
  int n = SIZE(607), m = SIZE(487);
  void *a = new_output(F64, n, m), *q = new_output(F64, n, m), *r = new_output(F64, m, m);
  TIME(factorize(n, m, q, r, a));
}

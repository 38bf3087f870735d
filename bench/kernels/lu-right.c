// LU without pivoting, in place. Each pivot updates the whole trailing matrix.
// Group: factorizations
#include "driver.h"

KERNEL void factorize(int n, double a[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

void benchmark(void) {
  int n = SIZE(1003);
  void *a = new_output(F64, n, n);
  TIME({
    make_diagonally_dominant(n, a);
    factorize(n, a);
  });
}

// A = L * transpose(L), row by row. L overwrites the lower triangle of A.
// Group: factorizations
#include "driver.h"

#include <math.h>

KERNEL void factorize(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = a[i][j];
      for (int k = 0; k < j; k++)
        rest -= a[i][k] * a[j][k];
      a[i][j] = rest / a[j][j];
    }
    double rest = a[i][i];
    for (int k = 0; k < i; k++)
      rest -= a[i][k] * a[i][k];
    a[i][i] = sqrt(rest);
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

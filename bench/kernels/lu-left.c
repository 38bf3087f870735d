// LU without pivoting, in place. Each element subtracts a dot product of finished ones.
// Group: factorizations
#include "driver.h"

KERNEL void factorize(int n, double a[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

void benchmark(void) {
  int n = SIZE(941);
  void *a = new_output(F64, n, n);
  TIME({
    make_diagonally_dominant(n, a);
    factorize(n, a);
  });
}

// Multiplies a tensor by a matrix along its last mode, in place, through one temporary row.
// Group: products
#include "driver.h"

KERNEL void transform(int n, int m, int p, double t[n][m][p], double basis[p][p], double row[p]) {
  for (int x = 0; x < n; x++)
    for (int y = 0; y < m; y++) {
      for (int j = 0; j < p; j++) {
        row[j] = 0;
        for (int k = 0; k < p; k++)
          row[j] += t[x][y][k] * basis[k][j];
      }
      for (int j = 0; j < p; j++)
        t[x][y][j] = row[j];
    }
}

void benchmark(void) {
  int n = SIZE(131), m = SIZE(127), p = SIZE(157);
  void *basis = new_input(F64, p, p), *t = new_output(F64, n * m, p), *row = new_output(F64, 1, p);
  TIME(transform(n, m, p, t, basis, row));
}

// A product with minimum for sum and sum for product: one step of all-pairs shortest paths.
// Group: others
#include "driver.h"

KERNEL void relax(int n, int m, int p, float c[n][m], float a[n][p], float b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) {
        float path = a[i][k] + b[k][j];
        c[i][j] = path < c[i][j] ? path : c[i][j];
      }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(F32, n, p), *b = new_input(F32, p, m), *c = new_output(F32, n, m);
  TIME(relax(n, m, p, c, a, b));
}

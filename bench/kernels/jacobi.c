// A Jacobi stencil in row-major order. It is good as written, and must not slow down.
// Group: stencils
#include "driver.h"

KERNEL void smooth(int steps, int n, int m, double a[n][m], double b[n][m]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        b[i][j] = 0.25 * (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        a[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
  }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *a = new_output(F64, n, m), *b = new_output(F64, n, m);
  TIME(smooth(20, n, m, a, b));
}

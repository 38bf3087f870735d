// Maxwell's equations on a 2-D Yee grid with conducting walls, for a transverse magnetic wave.
// Group: stencils
#include "driver.h"

KERNEL void propagate(int steps, int n, int m, double courant, double ez[n][m], double hx[n][m],
                      double hy[n][m]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m - 1; j++)
        hx[i][j] -= courant * (ez[i][j + 1] - ez[i][j]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m; j++)
        hy[i][j] += courant * (ez[i + 1][j] - ez[i][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        ez[i][j] += courant * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
  }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *ez = new_output(F64, n, m), *hx = new_output(F64, n, m), *hy = new_output(F64, n, m);
  // The scheme is stable for a Courant number below sqrt(1/2).
  TIME(propagate(100, n, m, 0.6, ez, hx, hy));
}

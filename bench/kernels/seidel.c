// Gauss-Seidel sweeps for Laplace's equation with the nine-point stencil, in place.
// Group: stencils
#include "driver.h"

KERNEL void relax(int sweeps, int n, int m, double u[n][m]) {
  for (int sweep = 0; sweep < sweeps; sweep++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++) {
        double sides = u[i - 1][j] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j];
        double corners = u[i - 1][j - 1] + u[i - 1][j + 1] + u[i + 1][j - 1] + u[i + 1][j + 1];
        u[i][j] = (4 * sides + corners) / 20;
      }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *u = new_output(F64, n, m);
  TIME(relax(40, n, m, u));
}

// The heat equation on a 3-D grid, by explicit steps that alternate between two arrays.
// Group: stencils
#include "driver.h"

KERNEL void diffuse(int steps, int n, int m, int p, double rate, double u[n][m][p],
                    double v[n][m][p]) {
  for (int step = 0; step < steps; step++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        for (int k = 1; k < p - 1; k++)
          v[i][j][k] = u[i][j][k] + rate * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                            u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1] -
                                            6 * u[i][j][k]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        for (int k = 1; k < p - 1; k++)
          u[i][j][k] = v[i][j][k] + rate * (v[i - 1][j][k] + v[i + 1][j][k] + v[i][j - 1][k] +
                                            v[i][j + 1][k] + v[i][j][k - 1] + v[i][j][k + 1] -
                                            6 * v[i][j][k]);
  }
}

void benchmark(void) {
  int n = SIZE(113), m = SIZE(109), p = SIZE(127);
  void *u = new_output(F64, n * m, p), *v = new_output(F64, n * m, p);
  // The scheme is stable for a rate below 1/6.
  TIME(diffuse(50, n, m, p, 0.15, u, v));
}

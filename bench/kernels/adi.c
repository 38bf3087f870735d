// The heat equation by alternating directions (Peaceman-Rachford). Each half step solves one
// tridiagonal system for each line: elimination into two scratch arrays, then back substitution.
// Group: stencils
#include "driver.h"

KERNEL void diffuse(int steps, int n, int m, double rate, double u[n][m], double half[n][m],
                    double factor[n][m], double offset[n][m]) {
  for (int step = 0; step < steps; step++) {
    for (int j = 1; j < m - 1; j++) {
      factor[0][j] = 0;
      offset[0][j] = half[0][j];
      for (int i = 1; i < n - 1; i++) {
        double source = u[i][j] + rate * (u[i][j - 1] - 2 * u[i][j] + u[i][j + 1]);
        double pivot = 1 + 2 * rate - rate * factor[i - 1][j];
        factor[i][j] = rate / pivot;
        offset[i][j] = (source + rate * offset[i - 1][j]) / pivot;
      }
      for (int i = n - 2; i >= 1; i--)
        half[i][j] = factor[i][j] * half[i + 1][j] + offset[i][j];
    }

    for (int i = 1; i < n - 1; i++) {
      factor[i][0] = 0;
      offset[i][0] = u[i][0];
      for (int j = 1; j < m - 1; j++) {
        double source = half[i][j] + rate * (half[i - 1][j] - 2 * half[i][j] + half[i + 1][j]);
        double pivot = 1 + 2 * rate - rate * factor[i][j - 1];
        factor[i][j] = rate / pivot;
        offset[i][j] = (source + rate * offset[i][j - 1]) / pivot;
      }
      for (int j = m - 2; j >= 1; j--)
        u[i][j] = factor[i][j] * u[i][j + 1] + offset[i][j];
    }
  }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *u = new_output(F64, n, m), *half = new_output(F64, n, m);
  void *factor = new_output(F64, n, m), *offset = new_output(F64, n, m);
  TIME(diffuse(15, n, m, 0.8, u, half, factor, offset));
}

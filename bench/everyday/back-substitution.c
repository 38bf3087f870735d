// A triangular solve with many right-hand sides.
#include "driver.h"

KERNEL void solve_upper(int n, int nrhs, const double *u, double *x) {
  for (int r = 0; r < nrhs; r++)
    for (int i = n - 1; i >= 0; i--) {
      double sum = x[i * nrhs + r];
      for (int j = i + 1; j < n; j++)
        sum -= u[i * n + j] * x[j * nrhs + r];
      x[i * nrhs + r] = sum / u[i * n + i];
    }
}

void benchmark(void) {
  int n = SIZE(600), nrhs = SIZE(400);
  double *u = new_input(F64, n, n), *x = new_output(F64, n, nrhs);
  for (int i = 0; i < n; i++)
    u[i * n + i] += n;
  TIME(solve_upper(n, nrhs, u, x));
}

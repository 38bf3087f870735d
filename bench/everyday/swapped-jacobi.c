// Jacobi sweeps in row order, with a time loop that swaps two pointers.
#include "driver.h"

KERNEL void relax(double *grid, double *spare, int n, int sweeps) {
  for (int sweep = 0; sweep < sweeps; sweep++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        spare[i * n + j] = 0.25 * (grid[(i - 1) * n + j] + grid[(i + 1) * n + j] +
                                   grid[i * n + j - 1] + grid[i * n + j + 1]);
    double *swap = grid;
    grid = spare;
    spare = swap;
  }
}

void benchmark(void) {
  int n = SIZE(1800);
  double *u = new_output(F64, n, n), *v = new_output(F64, n, n);
  TIME(relax(u, v, n, opaque(30)));
}

// Heat diffusion with a time loop that swaps two pointers.
#include "driver.h"

KERNEL void diffuse(double *u, double *next, int nx, int ny, int steps, double r) {
  for (int t = 0; t < steps; t++) {
    for (int x = 1; x < nx - 1; x++)
      for (int y = 1; y < ny - 1; y++)
        next[y * nx + x] =
            u[y * nx + x] + r * (u[y * nx + x - 1] + u[y * nx + x + 1] + u[(y - 1) * nx + x] +
                                 u[(y + 1) * nx + x] - 4 * u[y * nx + x]);
    double *old = u;
    u = next;
    next = old;
  }
}

void benchmark(void) {
  int n = SIZE(900);
  double *u = new_output(F64, n, n), *v = new_output(F64, n, n);
  TIME(diffuse(u, v, n, n, opaque(20), 0.1));
}

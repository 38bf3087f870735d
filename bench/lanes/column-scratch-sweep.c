// Five unknowns in each cell, swept along the slowest axis one column at a time through scratch.
#include "driver.h"

enum { N = CAPACITY(64) + 1, V = 5 };
typedef double Grid[N][N][N][V];

static inline void carry(double *f, const double *c, double inverse) {
  double speed = c[3] * inverse;
  f[0] = c[3], f[1] = c[1] * speed, f[2] = c[2] * speed;
  f[3] = c[3] * speed + 0.4 * c[4], f[4] = 1.4 * c[4] * speed;
}

KERNEL void sweep(Grid r, const Grid q, const double (*thin)[N][N], int n, double t) {
#ifndef BY_HAND
  double flow[N][V];
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      for (int z = 0; z < n; z++) carry(flow[z], q[z][y][x], thin[z][y][x]);
      for (int z = 1; z < n - 1; z++)
        for (int v = 0; v < V; v++)
          r[z][y][x][v] += t * (flow[z + 1][v] - flow[z - 1][v]) +
                           0.1 * (q[z + 1][y][x][v] - 2 * q[z][y][x][v] + q[z - 1][y][x][v]);
    }
#else  // Give the scratch one copy for each x, move x inside z, and run x and v as one loop.
  static double flow[N][N * V];
  for (int y = 1; y < n - 1; y++) {
    for (int z = 0; z < n; z++)
      for (int x = 1; x < n - 1; x++) carry(flow[z] + x * V, q[z][y][x], thin[z][y][x]);
    for (int z = 1; z < n - 1; z++) {
      double *o = (double *)r[z][y];
      const double *hi = (double *)q[z + 1][y], *mid = (double *)q[z][y], *lo = (double *)q[z - 1][y];
      for (int e = V; e < (n - 1) * V; e++)
        o[e] += t * (flow[z + 1][e] - flow[z - 1][e]) + 0.1 * (hi[e] - 2 * mid[e] + lo[e]);
    }
  }
#endif
}

void benchmark(void) {
  double *r = new_output(F64, N * N * N, V), *q = new_input(F64, N * N * N, V);
  double *thin = new_input(F64, N * N * N, 1);
  TIME(sweep((void *)r, (void *)q, (void *)thin, opaque(N - 1), 0.01));
}

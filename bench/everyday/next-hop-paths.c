// All-pairs shortest paths with a conditional store and a next-hop table.
#include "driver.h"
#include <math.h>

KERNEL void shortest_paths(unsigned n, const float *w, float *dist, int *next) {
  unsigned i, j, k;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      dist[i * n + j] = i == j ? 0 : fabsf(w[i * n + j]) + 0.01f;
      next[i * n + j] = j;
    }
  for (k = 0; k < n; k++)
    for (i = 0; i < n; i++)
      for (j = 0; j < n; j++)
        if (dist[i * n + k] + dist[k * n + j] < dist[i * n + j]) {
          dist[i * n + j] = dist[i * n + k] + dist[k * n + j];
          next[i * n + j] = next[i * n + k];
        }
}
void benchmark(void) {
  unsigned n = SIZE(380);
  float *w = new_input(F32, n, n), *d = new_output(F32, n, n);
  int *next = new_output(I32, n, n);
  TIME(shortest_paths(n, w, d, next));
}

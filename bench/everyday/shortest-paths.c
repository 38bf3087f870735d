// Floyd and Warshall's algorithm, with a conditional store.
#include "driver.h"

KERNEL void shortest_paths(int n, int *dist) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (dist[i * n + k] + dist[k * n + j] < dist[i * n + j])
          dist[i * n + j] = dist[i * n + k] + dist[k * n + j];
}

static void start(int n, int *dist, const int *weights) {
  for (int i = 0; i < n * n; i++)
    dist[i] = weights[i] + 101;
}

void benchmark(void) {
  int n = SIZE(450);
  int *dist = new_output(I32, n, n), *weights = new_input(I32, n, n);
  TIME(start(n, dist, weights); shortest_paths(n, dist));
}

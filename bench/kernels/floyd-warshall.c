// The lengths of the shortest paths between all pairs of nodes, in place.
// Group: others
#include "driver.h"

#include <stdlib.h>

KERNEL void shorten(int n, int32_t distance[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int32_t detour = distance[i][k] + distance[k][j];
        distance[i][j] = detour < distance[i][j] ? detour : distance[i][j];
      }
}

// Around a negative cycle, distances would fall until they overflow.
static void make_positive(size_t count, int32_t *lengths) {
  for (size_t i = 0; i < count; i++)
    lengths[i] = abs(lengths[i]) + 1;
}

void benchmark(void) {
  int n = SIZE(941);
  void *distance = new_output(I32, n, n);
  TIME({
    make_positive((size_t)n * n, distance);
    shorten(n, distance);
  });
}

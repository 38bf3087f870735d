// Dynamic programming over intervals.
#include "driver.h"

#include <limits.h>

KERNEL void chain_order(int n, const int *dims, int *cost) {
  for (int i = 0; i < n; i++)
    cost[i * n + i] = 0;
  for (int length = 2; length <= n; length++)
    for (int i = 0; i + length <= n; i++) {
      int j = i + length - 1, best = INT_MAX;
      for (int k = i; k < j; k++) {
        int total = cost[i * n + k] + cost[(k + 1) * n + j] + dims[i] * dims[k + 1] * dims[j + 1];
        if (total < best)
          best = total;
      }
      cost[i * n + j] = best;
    }
}

void benchmark(void) {
  int n = SIZE(800);
  int *dims = new_input(I32, 1, n + 1), *cost = new_output(I32, n, n);
  TIME(chain_order(n, dims, cost));
}

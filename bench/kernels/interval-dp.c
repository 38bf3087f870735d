// The most pairs of equal symbols in a sequence that can be joined by arcs which do not cross.
// best[i][j] is the answer for the symbols from i to j.
// Group: others
#include "driver.h"

static int32_t max(int32_t a, int32_t b) { return a > b ? a : b; }

KERNEL void match(int n, int32_t best[n][n], const int8_t symbol[n]) {
  for (int i = n - 1; i >= 0; i--) {
    best[i][i] = 0;
    for (int j = i + 1; j < n; j++) {
      int32_t inside = j > i + 1 ? best[i + 1][j - 1] : 0;
      best[i][j] = inside + (symbol[i] == symbol[j]);
      for (int k = i; k < j; k++)
        best[i][j] = max(best[i][j], best[i][k] + best[k + 1][j]);
    }
  }
}

void benchmark(void) {
  int n = SIZE(1003);
  void *symbol = new_input(I8, 1, n), *best = new_output(I32, n, n);
  TIME(match(n, best, symbol));
}

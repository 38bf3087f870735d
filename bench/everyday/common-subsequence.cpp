// The longest common subsequence of two strings, from a whole table.
#include "driver.h"
#include <algorithm>

KERNEL int common_length(const char *a, int n, const char *b, int m, int *table) {
  auto at = [&](int i, int j) -> int & { return table[i * (m + 1) + j]; };
  for (int j = 0; j <= m; j++)
    at(0, j) = 0;
  for (int i = 1; i <= n; i++) {
    at(i, 0) = 0;
    for (int j = 1; j <= m; j++)
      if (a[i - 1] == b[j - 1])
        at(i, j) = at(i - 1, j - 1) + 1;
      else
        at(i, j) = std::max(at(i - 1, j), at(i, j - 1));
  }
  return at(n, m);
}
void benchmark() {
  int n = SIZE(2500), m = SIZE(3000);
  auto *a = (char *)new_input(I8, 1, n), *b = (char *)new_input(I8, 1, m);
  for (int i = 0; i < n; i++)
    a[i] &= 3;
  for (int j = 0; j < m; j++)
    b[j] &= 3;
  auto *table = (int *)new_output(I32, n + 1, m + 1);
  TIME(common_length(a, n, b, m, table));
}

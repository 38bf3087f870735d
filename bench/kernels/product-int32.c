// C += A * B on 32-bit integers.
// Group: products
#include "driver.h"

KERNEL void multiply(int n, int m, int p, int32_t c[n][m], int32_t a[n][p], int32_t b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *a = new_input(I32, n, p), *b = new_input(I32, p, m), *c = new_output(I32, n, m);
  TIME(multiply(n, m, p, c, a, b));
}

// Millions of 4-by-4 products of run-time size. They pay for any check, and must not slow down.
// Group: others
#include "driver.h"

KERNEL void multiply(int n, double *c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void benchmark(void) {
  int n = opaque(4), calls = 1000 * SIZE(2000);
  void *a = new_input(F64, n, n), *b = new_input(F64, n, n), *c = new_output(F64, n, n);
  TIME(for (int call = 0; call < calls; call++) multiply(n, c, a, b));
}

// The squared distance from each of n points to each of m, in p dimensions.
// Group: others
#include "driver.h"

KERNEL void distances(size_t n, size_t m, size_t p, double *d, const double *x, const double *y) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < m; j++) {
      double sum = 0;
      for (size_t k = 0; k < p; k++) {
        double delta = x[i * p + k] - y[j * p + k];
        sum += delta * delta;
      }
      d[i * m + j] = sum;
    }
}

void benchmark(void) {
  size_t n = SIZE(1003), m = SIZE(997), p = SIZE(1009);
  void *x = new_input(F64, n, p), *y = new_input(F64, m, p), *d = new_output(F64, n, m);
  TIME(distances(n, m, p, d, x, y));
}

// The sum of each column of a row-major matrix.
// Group: others
#include "driver.h"

KERNEL void sum_columns(size_t n, size_t m, double *sums, const double *a) {
  for (size_t j = 0; j < m; j++) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
      sum += a[i * m + j];
    sums[j] = sum;
  }
}

void benchmark(void) {
  size_t n = SIZE(1003), m = SIZE(997);
  void *a = new_input(F64, n, m), *sums = new_output(F64, 1, m);
  TIME(sum_columns(n, m, sums, a));
}

// A product that its author has already tiled and put in a good order.
#include "driver.h"

static int min(int a, int b) { return a < b ? a : b; }

KERNEL void multiply(int n, const double *restrict a, const double *restrict b,
                     double *restrict c) {
  for (int ii = 0; ii < n; ii += 64)
    for (int kk = 0; kk < n; kk += 64)
      for (int jj = 0; jj < n; jj += 256)
        for (int i = ii; i < min(ii + 64, n); i++)
          for (int k = kk; k < min(kk + 64, n); k++)
            for (int j = jj; j < min(jj + 256, n); j++)
              c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void benchmark(void) {
  int n = SIZE(700);
  double *a = new_input(F64, n, n), *b = new_input(F64, n, n), *c = new_output(F64, n, n);
  TIME(multiply(n, a, b, c));
}

// B = transpose(A).
// Group: others
#include "driver.h"

KERNEL void transpose(int n, int m, double *b, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *a = new_input(F64, n, m), *b = new_output(F64, m, n);
  TIME_OR_BLAS(transpose(n, m, b, a),
               cblas_domatcopy(CblasRowMajor, CblasTrans, n, m, 1, a, m, b, n));
}

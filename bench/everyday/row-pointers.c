// A product of matrices whose rows are allocated one by one.
#include "driver.h"

#include <stdlib.h>

static double **new_matrix(int rows, int cols) {
  double **m = malloc(rows * sizeof *m);
  for (int i = 0; i < rows; i++)
    m[i] = malloc(cols * sizeof **m);
  return m;
}

KERNEL void multiply(int n, double **a, double **b, double **c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

void benchmark(void) {
  int n = SIZE(450);
  double **a = new_matrix(n, n), **b = new_matrix(n, n), **c = new_matrix(n, n);
  for (int i = 0; i < n; i++) {
    use_as_input(F64, a[i], n * sizeof(double));
    use_as_input(F64, b[i], n * sizeof(double));
    use_as_output(F64, c[i], n * sizeof(double));
  }
  TIME(multiply(n, a, b, c));
}

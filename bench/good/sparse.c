// A sparse matrix in compressed rows, times a few dense vectors.
#include "driver.h"

#include <stdlib.h>

KERNEL void multiply(int rows, int width, const int *start, const int *column, const double *value,
                     const double *x, double *y) {
  for (int i = 0; i < rows; i++)
    for (int p = start[i]; p < start[i + 1]; p++)
      for (int j = 0; j < width; j++)
        y[i * width + j] += value[p] * x[column[p] * width + j];
}

void benchmark(void) {
  int rows = SIZE(50000), width = opaque(16), each = 12;
  int *start = malloc((rows + 1) * sizeof(int)), *column = malloc(rows * each * sizeof(int));
  for (int i = 0; i <= rows; i++)
    start[i] = i * each;
  for (int p = 0; p < rows * each; p++)
    column[p] = (p / each + p % each * 97) % rows;
  double *value = new_input(F64, rows, each), *x = new_input(F64, rows, width);
  double *y = new_output(F64, rows, width);
  TIME(multiply(rows, width, start, column, value, x, y));
}

// The mean and the deviation of each column, and the scaled table.
#include "driver.h"

#include <math.h>

KERNEL void standardize(double *table, int rows, int cols, double *mean, double *deviation) {
  for (int j = 0; j < cols; j++) {
    double sum = 0;
    for (int i = 0; i < rows; i++)
      sum += table[i * cols + j];
    mean[j] = sum / rows;
    double squares = 0;
    for (int i = 0; i < rows; i++) {
      double d = table[i * cols + j] - mean[j];
      squares += d * d;
    }
    deviation[j] = sqrt(squares / rows);
    for (int i = 0; i < rows; i++)
      table[i * cols + j] = (table[i * cols + j] - mean[j]) / deviation[j];
  }
}

void benchmark(void) {
  int rows = SIZE(4000), cols = SIZE(700);
  double *table = new_output(F64, rows, cols);
  double *mean = new_output(F64, 1, cols), *deviation = new_output(F64, 1, cols);
  TIME(standardize(table, rows, cols, mean, deviation));
}

// Millions of 3-by-3 products whose sizes are loaded from structs.
#include "driver.h"

typedef struct {
  int rows, cols;
  double *data;
} Matrix;

KERNEL void multiply(const Matrix *a, const Matrix *b, Matrix *c) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->cols; j++) {
      double sum = 0;
      for (int k = 0; k < a->cols; k++)
        sum += a->data[i * a->cols + k] * b->data[k * b->cols + j];
      c->data[i * c->cols + j] = sum;
    }
}

void benchmark(void) {
  int n = opaque(3), calls = 1000 * SIZE(1000);
  Matrix a = {n, n, new_input(F64, n, n)}, b = {n, n, new_input(F64, n, n)};
  Matrix c = {n, n, new_output(F64, n, n)};
  TIME(for (int call = 0; call < calls; call++) multiply(&a, &b, &c));
}

// A product of matrices that are structs, passed by pointer.
#include "driver.h"

typedef struct {
  int rows, cols;
  float *data;
} Matrix;

KERNEL void matrix_multiply(const Matrix *a, const Matrix *b, Matrix *out) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->cols; j++) {
      float sum = 0;
      for (int k = 0; k < a->cols; k++)
        sum += a->data[i * a->cols + k] * b->data[k * b->cols + j];
      out->data[i * out->cols + j] = sum;
    }
}

void benchmark(void) {
  int n = SIZE(500), m = SIZE(450), p = SIZE(550);
  Matrix a = {n, p, new_input(F32, n, p)}, b = {p, m, new_input(F32, p, m)};
  Matrix c = {n, m, new_output(F32, n, m)};
  TIME(matrix_multiply(&a, &b, &c));
}

// Solves a sparse system, with each kernel in a helper. Sums are in fixed point, so that their
// order does not matter.
#include "port.h"

#define UNIT 0x1p36

double dot(const double *x, const double *y, long n) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : x[0 : n], y[0 : n])
  for (long i = 0; i < n; i++)
    sum += (long)(x[i] * y[i] * UNIT);
  return (double)sum / UNIT;
}

void combine(double a, const double *x, double b, double *y, long n) {
#pragma omp target teams distribute parallel for map(to : x[0 : n]) map(tofrom : y[0 : n])
  for (long i = 0; i < n; i++)
    y[i] = a * x[i] + b * y[i];
}

void multiply(const int *rows, const int *columns, const double *values, const double *x, double *y,
              long n) {
  long count = rows[n];
#pragma omp target teams distribute parallel for map(to : rows[0 : n + 1], columns[0 : count],     \
                                                         values[0 : count], x[0 : n])              \
    map(from : y[0 : n])
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (int k = rows[i]; k < rows[i + 1]; k++)
      sum += values[k] * x[columns[k]];
    y[i] = sum;
  }
}

uint64_t run(long scale) {
  long side = 600 * scale, n = side * side;
  int *rows = malloc((n + 1) * sizeof *rows), *columns = malloc(5 * n * sizeof *columns), count = 0;
  double *values = malloc(5 * n * sizeof *values), *x = calloc(n, sizeof *x);
  double *r = malloc(n * sizeof *r), *p = malloc(n * sizeof *p), *q = malloc(n * sizeof *q);
  for (long i = 0; i < n; i++) {
    rows[i] = count;
    long neighbours[] = {i - side, i - 1, i, i + 1, i + side};
    for (int k = 0; k < 5; k++)
      if (neighbours[k] >= 0 && neighbours[k] < n) {
        columns[count] = (int)neighbours[k];
        values[count++] = k == 2 ? 4.02 : -1;
      }
    r[i] = p[i] = value_at(i);
  }
  rows[n] = count;

  HAND(data map(to : rows [0:n + 1], columns [0:count], values [0:count], r [0:n], p [0:n])
           map(tofrom : x [0:n]) map(alloc : q [0:n]))
  for (double residual = dot(r, r, n); residual > 1e-2;) {
    multiply(rows, columns, values, p, q, n);
    double alpha = residual / dot(p, q, n), last = residual;
    combine(alpha, p, 1, x, n);
    combine(-alpha, q, 1, r, n);
    residual = dot(r, r, n);
    combine(1, r, residual / last, p, n);
  }
  uint64_t hash = hashed(x, n);
  free(rows), free(columns), free(values), free(x), free(r), free(p), free(q);
  return hash;
}

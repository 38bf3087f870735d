// One nest for each kind of new code: packed kernels, stages, tiles in time, lanes, tables of rows
// and a scratch row. run_all() keeps its data to itself, so any number of threads may call it.
#include "check.h"
#include <string.h>

#define EACH(i, n) for (int i = 0; i < n; i++)

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  EACH(i, n) EACH(j, n) {
    double sum = 0;
    EACH(k, n) sum += a[i][k] * b[k][j];
    c[i][j] = sum;
  }
}

NOINLINE void factorize(int n, double a[n][n]) {
  EACH(k, n) for (int i = k + 1; i < n; i++) {
    a[i][k] /= a[k][k];
    for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
  }
}

NOINLINE void diffuse(int steps, int n, double *a, double *b) {
  EACH(t, steps) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j + 1]) / 3;
    double *old = a;
    a = b, b = old;
  }
}

NOINLINE void smooth(int n, double a[n][n]) {
  EACH(i, n) for (int j = 1; j < n; j++) a[i][j] = 0.5 * a[i][j] + 0.25 * a[i][j - 1];
}

NOINLINE void transpose(int n, double **to, double **from) {
  EACH(i, n) EACH(j, n) to[j][i] = from[i][j];
}

NOINLINE void transform(int n, double a[n][n], double m[n][n], double *row) {
  EACH(i, n) {
    EACH(j, n) {
      row[j] = 0;
      EACH(k, n) row[j] += a[i][k] * m[k][j];
    }
    EACH(j, n) a[i][j] = row[j];
  }
}

// Returns a hash of the results.
__attribute__((noinline, optnone)) uint64_t run_all(int n, int seed) {
  size_t count = (size_t)n * n;
  double *a = malloc((3 * count + n) * sizeof *a), *b = a + count, *c = b + count;
  double **rows = malloc(2 * n * sizeof *rows);
  EACH(i, 2 * count) a[i] = (i * 7 + seed) % 13 / 13.0 + (i % (n + 1) ? 0 : n);
  EACH(i, n) rows[i] = b + i * 5 % n * n, rows[n + i] = c + i * n;

  product(n, (void *)c, (void *)a, (void *)b);
  factorize(n, (void *)a);
  diffuse(9, n, a, c);
  smooth(n, (void *)c);
  transpose(n, rows, rows + n);
  transform(n, (void *)a, (void *)b, c + count);

  uint64_t hash = 0, bits;
  EACH(i, 3 * count) memcpy(&bits, &a[i], sizeof bits), hash = hash * 1099511628211u + bits;
  free(a), free(rows);
  return hash;
}

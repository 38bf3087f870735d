// Minimum, maximum and sums over NaN, infinity and signed zeros depend on order and on the starting value.
//
// RUN: %same %s
// RUN: %same %s %force

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static void show(const char *label, const void *data, size_t size) {
  uint64_t h = 14695981039346656037u;
  for (size_t i = 0; i < size; i++)
    h = (h ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", label, (unsigned long long)h);
}

static void fill(double *p, size_t count) {
  static size_t next;
  for (size_t i = 0; i < count; i++) p[i] = (double)(next++ * 7919 % 1009) / 1013 - 0.47;
}

volatile long size = 101;
static double a[101 * 101], b[101 * 101], c[101 * 101];

NOINLINE double smallest(long n, const double *x) {
  double best = 1;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) best = x[j * n + i] < best ? x[j * n + i] : best;
  return best;
}

NOINLINE void column_max(long n, double *restrict top, const double *restrict x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) top[i] = top[i] > x[j * n + i] ? top[i] : x[j * n + i];
}

NOINLINE void multiply(long n, double z[n][n], double x[n][n], double y[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) z[i][j] += x[i][k] * y[k][j];
}

// The sign and payload of a computed NaN are unspecified, so all NaNs are hashed alike.
static void show_result(const char *label) {
  for (int i = 0; i < 101 * 101; i++) c[i] = isnan(c[i]) ? 12345 : c[i];
  show(label, c, sizeof c);
}

int main(void) {
  long n = size;
  fill(a, n * n), fill(b, n * n);
  for (int round = 0; round < 3; round++) {
    for (long i = 0; i < n * n; i++) {
      c[i] = -0.0;
      if (round == 1) a[i] = fabs(a[i]) + 0.5, b[i] = -0.0;
    }
    if (round == 1) a[90 * n + 2] = -0.0, a[3 * n + 70] = 0.0;
    if (round == 2) a[50 * n + 7] = a[n * n - 1] = NAN, a[5 * n + 9] = INFINITY, b[9 * n] = 2;
    double least = smallest(n, a);
    show("smallest", &least, sizeof least);
    multiply(n, (void *)c, (void *)a, (void *)b), show_result("product");
    column_max(n, c, a), show_result("max");
  }
}

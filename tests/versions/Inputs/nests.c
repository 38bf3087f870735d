// A product for the polyhedral optimizer, and a loop for the vectorizer. Both have multiply-adds.
#include "check.h"

#ifndef ATTRIBUTE
#define ATTRIBUTE
#endif

NOINLINE ATTRIBUTE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE ATTRIBUTE void roots(int n, double *x) {
  for (int i = 0; i < n; i++) {
    double square = 2 + x[i] * x[i], root = square;
    while (root * root - square > 1e-9) root = 0.5 * (root + square / root);
    x[i] = root;
  }
}

int main(void) {
  enum { N = 67 };
  static double a[N * N], b[N * N], c[N * N];
  fill(a, N * N), fill(b, N * N);
  product(opaque(N), (void *)c, (void *)a, (void *)b);
  roots(opaque(N * N), a);
  show("c", c, sizeof c), show("a", a, sizeof a);
}

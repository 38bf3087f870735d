// One product, large enough to pass the size check.
#include "check.h"

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  enum { N = 67 };
  static double a[N * N], b[N * N], c[N * N];
  fill(a, N * N), fill(b, N * N);
  product(opaque(N), (void *)c, (void *)a, (void *)b);
  show("c", c, sizeof c);
}

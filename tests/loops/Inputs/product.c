// One product, large enough to pass the size check.
#include "arrays.h"

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  COMPARE(product(67, C, A, B));
  return 0; // Not implied in a freestanding program.
}

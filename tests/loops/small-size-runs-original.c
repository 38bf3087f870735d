// A call with little work, or with a shape that gains nothing, runs the original nest.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void product(int n, int m, int d, double c[n][m], double a[n][d], double b[d][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < d; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: size
  COMPARE(product(2, 3, 2, C, A, B));
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: size
  COMPARE(product(1, 1, 200, C, A, B));
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(64, 64, 64, C, A, B));
}

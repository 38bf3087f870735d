// The last sum and the final counters reach the code after the nest, from either version.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %trace %force | FileCheck %s --check-prefix=FORCED
// FORCED-COUNT-3: ferrite: product:{{[0-9]+}}: optimized version ran

#include "Inputs/arrays.h"

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  int i, j = -1;
  double sum = -1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
  printf("%d %d %a\n", i, j, sum);
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(67, C, A, B));
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: size
  COMPARE(product(3, C, A, B));
  COMPARE(product(1, C, A, B));
  COMPARE(product(0, C, A, B));
}

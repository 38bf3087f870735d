// Adjacent nests share one SCoP and one set of checks. The second reads what the first wrote.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void chain(int n, double d[n][n], double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    }
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      d[i][j] *= 0.75;
      for (int k = 0; k < n; k++) d[i][j] += c[i][k] * b[k][j];
    }
}

int main(void) {
  // CHECK: ferrite: chain:{{[0-9]+}}: optimized version ran
  COMPARE(chain(67, D, C, A, B));
  // CHECK-NEXT: ferrite: chain:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(chain(67, C, C, A, B));
}

// Variable-length arrays with three different extents get a kernel, unless they are volatile.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void product(int n, int m, int d, double c[n][m], double a[n][d], double b[d][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < d; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void watched(int n, int m, int d, double c[n][m], volatile double a[n][d]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it has a volatile or atomic access
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < d; k++) c[i][j] += a[i][k];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(37, 101, 59, C, A, B));
  COMPARE(watched(37, 101, 59, C, A));
}

// A call in an outer loop does not keep the nest inside it from being optimized.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void steps(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls 'printf'
  for (int step = 0; step < 2; step++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
    printf("%a\n", c[step][step]);
  }
}

// CHECK-COUNT-2: ferrite: steps:{{[0-9]+}}: optimized version ran
int main(void) { COMPARE(steps(67, C, A, B)); }

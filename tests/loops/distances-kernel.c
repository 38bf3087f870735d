// Sums of squared differences get a kernel, unless a call that may set errno is inside.
//
// RUN: %same %s %trace | FileCheck %s

#include <math.h>

#include "Inputs/arrays.h"

NOINLINE void squared(int n, int d, double c[n][n], double a[n][d], double b[n][d]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < d; k++) {
        double difference = a[i][k] - b[j][k];
        c[i][j] += difference * difference;
      }
}

NOINLINE void exponential(int n, int d, double c[n][n], double a[n][d], double b[n][d]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls 'exp'
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < d; k++) c[i][j] += exp(a[i][k] - b[j][k]);
}

int main(void) {
  // CHECK: ferrite: squared:{{[0-9]+}}: optimized version ran
  COMPARE(squared(67, 45, C, A, B));
  COMPARE(exponential(67, 45, C, A, B));
}

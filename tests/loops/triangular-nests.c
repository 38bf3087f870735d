// Bounds may depend on outer counters, if they are affine. The other triangle is not written.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void lower(int n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[j][k];
}

NOINLINE void upper_operand(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = i; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void parabola(int n, double c[n][n], double a[n][n * n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a loop's end is not an affine function
  for (int i = 0; i < n; i++)
    for (int k = 0; k < i * i; k++) c[i][0] += a[i][k];
}

int main(void) {
  // CHECK: ferrite: lower:{{[0-9]+}}: optimized version ran
  COMPARE(lower(67, C, A));
  // CHECK: ferrite: upper_operand:{{[0-9]+}}: optimized version ran
  COMPARE(upper_operand(67, C, A, B));
  COMPARE(parabola(30, C, A));
}

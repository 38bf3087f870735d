// Loops may count down, or in steps of a constant. The order of each sum is kept.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void downward(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = n - 1; i >= 0; i--)
    for (int j = 0; j < n; j++)
      for (int k = n - 1; k >= 0; k--) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void strided(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i += 2)
    for (int j = 0; j < n; j++)
      for (int k = 1; k < n; k += 3) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void doubling(int n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a loop's end is not an affine function
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i *= 2) c[i][j] += a[i][j];
}

int main(void) {
  // CHECK: ferrite: downward:{{[0-9]+}}: optimized version ran
  COMPARE(downward(67, C, A, B));
  // CHECK: ferrite: strided:{{[0-9]+}}: optimized version ran
  COMPARE(strided(101, C, A, B));
  COMPARE(doubling(101, C, A));
}

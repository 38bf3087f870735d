// Sums that feed each other are blocked in stages, and get a kernel.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native

#include "Inputs/arrays.h"
#include <math.h>

NOINLINE void left_looking(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: blocked in stages, {{.*}} register kernel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++) w -= a[i][k] * a[k][j];
      a[i][j] = w / (n + a[j][j]);
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++) a[i][j] -= a[i][k] * a[k][j];
  }
}

NOINLINE void right_looking(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: blocked in stages, {{.*}} register kernel
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= n + a[k][k];
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
}

// The sum cannot live in its element, whose old value is needed after it.
NOINLINE void cholesky(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: blocked in stages, scalars expanded, {{.*}} register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) {
      double sum = 0;
      for (int k = 0; k < j; k++) sum += a[i][k] * a[j][k];
      a[i][j] = (a[i][j] - sum) / (n + fabs(a[j][j]));
    }
}

// Each row needs the end of the row before it, so no stage of columns can go ahead.
NOINLINE void needs_whole_rows(int n, double a[n][n]) {
  // CHECK-NOT: blocked in stages
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < j; k++) a[i][j] -= a[i][k] * a[i - 1][n - 1 - k] / n;
}

int main(void) {
  // CHECK: ferrite: left_looking:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: right_looking:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: cholesky:{{[0-9]+}}: optimized version ran
  static const int sizes[] = {197, 0, 1, 2, 31, 32, 33, 64, 65, 129};
  for (int each = 0; each < 10; each++) {
    COMPARE(left_looking(sizes[each], A));
    COMPARE(right_looking(sizes[each], A));
    COMPARE(cholesky(sizes[each], A));
    COMPARE(needs_whole_rows(sizes[each], A));
  }
}

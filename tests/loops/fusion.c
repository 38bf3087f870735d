// Passes over one array are joined, unless the second needs the end of the first.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native
// RUN: %same %s %disable=fusion | FileCheck %s --check-prefix=OFF --implicit-check-not=fused
// OFF: remark

#define CAPACITY (403 * 403)
#include "Inputs/arrays.h"

NOINLINE void both_products(int n, double a[n][n], double *x, double *y, double *v) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[i] += a[i][j] * v[j];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += a[j][i] * v[j];
}

NOINLINE void lagging(int n, double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) b[i][j] = 2 * a[i][j];
  for (int i = 1; i < n - 1; i++)
    for (int j = 0; j < n; j++) a[i][j] = b[i - 1][j] + b[i + 1][j];
}

NOINLINE void single_loops(int n, double *a, double *b) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  for (int i = 0; i < n; i++) b[i] += 0.5 * a[i];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: loops fused
  for (int i = 0; i < n; i++) a[i] -= b[i];
}

// CHECK-NOT: fused
NOINLINE void reversed(int n, double *a, double *b) {
  for (int i = 0; i < n; i++) b[i] += 0.5 * a[i];
  for (int i = 0; i < n; i++) a[i] -= b[n - 1 - i];
}

NOINLINE void normalized(int n, double *a) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  for (int i = 0; i < n; i++) a[i] /= sum;
}

int main(void) {
  // CHECK: ferrite: both_products:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: lagging:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: single_loops:{{[0-9]+}}: optimized version ran
  for (int n = 403; n >= 0; n -= n > 3 ? 200 : 1) {
    COMPARE(both_products(n, A, B, C, D));
    COMPARE(lagging(n, A, B));
    COMPARE(single_loops(n * n, A, B));
    COMPARE(reversed(n * n, A, B));
    COMPARE(normalized(n * n, A));
  }
}

// A subscript that wraps around, or a bound near the end of its type, makes the original run.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %trace %force | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void shifted(int n, int x, double c[n][n], double a[n][256]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i][j] += a[i][128 + (int8_t)(j + x)];
}

NOINLINE void window(long first, long n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops interchanged
  for (long j = first; j < first + n; j++)
    for (long i = first; i < first + n; i++) c[i - first][j - first] += a[i - first][j - first] * j;
}

int main(void) {
  // CHECK: ferrite: shifted:{{[0-9]+}}: optimized version ran
  COMPARE(shifted(150, -100, C, A));
  // CHECK: ferrite: shifted:{{[0-9]+}}: original ran; failed check: overflow
  COMPARE(shifted(150, 0, C, A));
  // CHECK: ferrite: window:{{[0-9]+}}: optimized version ran
  COMPARE(window(1000, 150, C, A));
  // CHECK: ferrite: window:{{[0-9]+}}: original ran; failed check: overflow
  COMPARE(window(INT64_MAX - 150, 150, C, A));
}

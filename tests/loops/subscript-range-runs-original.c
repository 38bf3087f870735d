// Rows that are longer than their stride run into each other, so the original order must be kept.
//
// RUN: %same %s %trace -fno-discard-value-names | FileCheck %s
// RUN: %same %s %trace -fno-discard-value-names %force | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void update(long n, long stride, double *restrict c, const double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops interchanged
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) c[i * stride + j] = c[i * stride + j] / 2 + a[i * n + j];
}

int main(void) {
  // CHECK: ferrite: update:{{[0-9]+}}: original ran; failed check: subscript range (c)
  COMPARE(update(191, 190, C, A));
  // CHECK: ferrite: update:{{[0-9]+}}: original ran; failed check: subscript range (c)
  COMPARE(update(191, 0, C, A));
  // CHECK: ferrite: update:{{[0-9]+}}: optimized version ran
  COMPARE(update(191, 191, C, A));
}

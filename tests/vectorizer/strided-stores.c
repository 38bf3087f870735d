// Stores with gaps leave the gaps alone, whether the stride is known or not.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "../loops/Inputs/arrays.h"

NOINLINE void two_of_three(int n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[3 * i] = x[i] / 3, y[3 * i + 2] = -x[i];
}

NOINLINE void downwards(int n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = n - 1; i >= 0; i--) y[2 * i] = x[i] / 3;
}

NOINLINE void any_stride(int n, long stride, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i * stride] = y[i * stride] / 3 + x[i];
}

int main(void) {
  // CHECK: ferrite: two_of_three:{{[0-9]+}}: optimized version ran
  COMPARE(two_of_three(203, A, B));
  // CHECK: ferrite: downwards:{{[0-9]+}}: optimized version ran
  COMPARE(downwards(203, A, B));
  // CHECK: ferrite: any_stride:{{[0-9]+}}: optimized version ran
  COMPARE(any_stride(203, 7, A, B));
  // All iterations update one element.
  // CHECK: ferrite: any_stride:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(any_stride(203, 0, A, B));
}

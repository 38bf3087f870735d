// LLVM moves an inner loop's store to its exits, and one of those leads to an error. The loop is refused
// with a remark, unless a check can rule the error out.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="internal error"

#include "../loops/Inputs/arrays.h"

NOINLINE void on_data(int n, int m, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: it may end early
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++) {
      y[i] = y[i] / 3 + x[k];
      if (x[k] > 1e9) abort();
    }
}

NOINLINE void on_counter(int n, int m, int limit, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++) {
      y[i] = y[i] / 3 + x[k];
      if (i + k > limit) abort();
    }
}

int main(void) {
  COMPARE(on_data(203, opaque(9), A, B));
  // CHECK: ferrite: on_counter:{{[0-9]+}}: optimized version ran
  COMPARE(on_counter(203, opaque(9), opaque(300), A, B));
}

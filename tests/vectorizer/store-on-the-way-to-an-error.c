// LLVM moves an inner loop's store to its exits, and one of those leaves the loop around it too. That
// loop is refused with a remark, and the outermost one is taken.
//
// RUN: %same %s %force %trace %disable=scops -march=x86-64-v3 | FileCheck %s --implicit-check-not="internal error"
// REQUIRES: avx2

#include "../loops/Inputs/arrays.h"
#include <math.h>

NOINLINE void search(size_t n, size_t m, double *y, const double *x, const double *z) {
  for (size_t i = 0; i < n; i++) {
    double first = x[i], guess = first * 3;
    for (int step = 0; fabs(guess - x[i]) > 0.01 && step++ < 16;) {
      guess = (guess + x[i]) * 0.5;
      for (size_t k = 0; k < m; k += 2) {
        y[i] = x[i] * first;
        if (z[i * m + k] < z[k * n + i]) goto next;
      }
    }
  next:;
  }
}

int main(void) {
  // CHECK: ferrite: search:{{[0-9]+}}: optimized version ran
  COMPARE(search(203, opaque(9), A, B, C));
}

// While floating-point traps are enabled, the original runs.
//
// REQUIRES: x86_64
// RUN: %same %s %force %trace %disable=scops -D_GNU_SOURCE \
// RUN:   | FileCheck %s --implicit-check-not="original ran"

#include "../loops/Inputs/arrays.h"
#include <fenv.h>

NOINLINE void quotients(int n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (x[i] > 0) y[i] /= x[i];
}

int main(void) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  // CHECK: ferrite: quotients:{{[0-9]+}}: original ran; failed check: traps
  COMPARE(quotients(203, A, B));
  fedisableexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: quotients:{{[0-9]+}}: optimized version ran
  COMPARE(quotients(203, A, B));
}

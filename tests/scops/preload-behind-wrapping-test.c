// A load that only a failed assumption would reach is not made, and the original runs.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// In the model, which takes the test not to wrap, the load runs. In the program it does not.
// CHECK-LABEL: {{^}}SCoP in wraps
// CHECK: invariant load *weight
// CHECK-NEXT: preloaded if
// CHECK-NEXT: assumed to be reached
NOINLINE void wraps(int n, int x, double *restrict y, const double *restrict weight) {
  for (int i = 0; i < n; i++) {
    y[i] += 1;
    if ((int8_t)(i + x) > 120) y[i] *= *weight;
  }
}

int main(void) {
  // TRACE: ferrite: wraps:{{[0-9]+}}: optimized version ran
  COMPARE(wraps(20, 105, A, B));
  // TRACE: ferrite: wraps:{{[0-9]+}}: original ran; failed check: overflow
  COMPARE(wraps(20, 130, A, (double *)opaque(0)));
}

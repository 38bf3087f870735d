// Loads of one address form one class.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in twice
// CHECK: invariant load *factor: double, class of 2
// CHECK: assumed not overwritten through y, z
// CHECK-NOT: invariant load
// CHECK: statement S0
NOINLINE void twice(long n, double *y, double *z, const double *factor) {
  for (long i = 0; i < n; i++) {
    y[i] *= *factor;
    z[i] += *factor;
  }
}

int main(void) {
  // TRACE: ferrite: twice:{{[0-9]+}}: optimized version ran
  COMPARE(twice(100, A, B, C));
  // TRACE: ferrite: twice:{{[0-9]+}}: original ran; failed check: invariant load
  COMPARE(twice(100, A, B, arrays + 50));
}

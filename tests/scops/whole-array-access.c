// A subscript that is not affine may touch any element of its array.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in histogram
// CHECK: read key[i0]
// CHECK: may-write count[*]
NOINLINE void histogram(long n, double *restrict count, const unsigned char *restrict key) {
  for (long i = 0; i < n; i++) count[key[i]] += 1;
}

// CHECK-LABEL: {{^}}SCoP in gather
// CHECK: must-write y[i0]
// CHECK: read x[*]
NOINLINE void gather(long n, double *y, const double *x, const unsigned char *restrict key) {
  for (long i = 0; i < n; i++) y[i] = x[key[i] % n] + 1;
}

int main(void) {
  // TRACE: ferrite: histogram:{{[0-9]+}}: optimized version ran
  COMPARE(histogram(500, A, B));
  // TRACE: ferrite: gather:{{[0-9]+}}: optimized version ran
  COMPARE(gather(500, A, B, C));
  // TRACE: ferrite: gather:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(gather(500, A, A, C));
}

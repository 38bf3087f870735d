// Arrays that may overlap form a group. Two that are only read need no check.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in add
// CHECK: alias group: a, b, y{{$}}
// CHECK-NEXT: assumed disjoint: a, y
// CHECK-NEXT: assumed disjoint: b, y
// CHECK-NOT: assumed disjoint
// CHECK: statement S0
NOINLINE void add(long n, double *y, const double *a, const double *b, double *restrict apart) {
  for (long i = 0; i < n; i++) apart[i] = y[i] = a[i] + b[i];
}

int main(void) {
  // TRACE: ferrite: add:{{[0-9]+}}: optimized version ran
  COMPARE(add(100, A, B, C, D));
  // TRACE: ferrite: add:{{[0-9]+}}: optimized version ran
  COMPARE(add(100, A, B, B, D));
  // TRACE: ferrite: add:{{[0-9]+}}: optimized version ran
  COMPARE(add(100, arrays + 100, arrays, C, D));
  // TRACE: ferrite: add:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(add(100, arrays + 99, arrays, C, D));
}

// Hints to the optimizer are no statements, and a local array works without its lifetime markers.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in prefetching
// CHECK: statement S0
// CHECK: read y[i0]
// CHECK-NEXT: must-write y[i0]
// CHECK-NOT: statement S1
NOINLINE void prefetching(long n, double *y) {
  for (long i = 0; i < n; i++) {
    __builtin_prefetch(&y[i + 8]);
    y[i] += 1;
  }
}

// CHECK-LABEL: {{^}}SCoP in reverse_rows
// CHECK: must-write row[i1]
// CHECK: read row[-i1 + 49]
// CHECK-NOT: statement S2
NOINLINE void reverse_rows(long n, double a[][50]) {
  for (long i = 0; i < n; i++) {
    double row[50];
    for (long j = 0; j < 50; j++) row[j] = a[i][j] * 2;
    for (long j = 0; j < 50; j++) a[i][j] = row[49 - j];
  }
}

// The two local arrays could share a stack slot.
// CHECK-LABEL: {{^}}SCoP in two_locals
// CHECK: must-write row[i1]
// CHECK: must-write other[i1]
NOINLINE void two_locals(long n, double a[][50]) {
  for (long i = 0; i < n; i++) {
    {
      double row[50];
      for (long j = 0; j < 50; j++) row[j] = a[i][j] * 2;
      for (long j = 0; j < 50; j++) a[i][j] = row[49 - j];
    }
    double other[50];
    for (long j = 0; j < 50; j++) other[j] = a[i][j] + j;
    for (long j = 0; j < 50; j++) a[i][j] -= other[49 - j] * 3;
  }
}

int main(void) {
  // TRACE: ferrite: prefetching:{{[0-9]+}}: optimized version ran
  COMPARE(prefetching(100, A));
  // TRACE: ferrite: reverse_rows:{{[0-9]+}}: optimized version ran
  COMPARE(reverse_rows(100, A));
  // TRACE: ferrite: two_locals:{{[0-9]+}}: optimized version ran
  COMPARE(two_locals(100, A));
}

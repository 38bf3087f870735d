// A tree is copied into the statement that uses it, unless a load in it would see another value.
//
// RUN: %forwarding | FileCheck %s
// RUN: %forwarding -ferrite-read-only-scalars | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE
// RUN: %same %s %force %trace -Xclang -mllvm -Xclang -ferrite-read-only-scalars \
// RUN:   | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}Forwarding in leaves
// CHECK: instructions copied: 5
// CHECK-NEXT: loads copied: 1
// CHECK: read-only accesses copied: 1
// CHECK-NEXT: trees forwarded: 1
// CHECK-NEXT: statements changed: 1
// CHECK: statement S1
// CHECK: read x[i0]
// CHECK-NOT: between statements
// CHECK: : constant
// CHECK: uses %scale: read-only
// CHECK: : hoisted
// CHECK: : synthesizable
// CHECK-NOT: between statements
NOINLINE void leaves(long n, double scale, double a[restrict][50], const double *restrict x,
                     const double *restrict bias) {
  for (long i = 0; i < n; i++) {
    double t = (x[i] + 2.5) * scale - *bias + i;
    for (long j = 0; j < 50; j++) a[i][j] *= t;
  }
}

// CHECK-LABEL: {{^}}Forwarding in overwritten
// CHECK: trees forwarded: 0
// CHECK: statement S1
// CHECK: : between statements
NOINLINE void overwritten(long n, double a[][50]) {
  for (long i = 0; i < n; i++) {
    double pivot = a[i][3];
    for (long j = 0; j < 50; j++) a[i][j] *= pivot;
  }
}

// CHECK-LABEL: {{^}}Forwarding in bare
// CHECK: read-only accesses copied: 0
// CHECK-NEXT: trees forwarded: 0
// CHECK-NEXT: statements changed: 0
NOINLINE void bare(long n, double value, double *y) {
  for (long i = 0; i < n; i++) y[i] = value;
}

int main(void) {
  // TRACE: ferrite: leaves:{{[0-9]+}}: optimized version ran
  COMPARE(leaves(50, 0.5, A, B, C));
  // TRACE: ferrite: overwritten:{{[0-9]+}}: optimized version ran
  COMPARE(overwritten(50, A));
  // TRACE: ferrite: bare:{{[0-9]+}}: optimized version ran
  COMPARE(bare(50, 0.5, A));
}

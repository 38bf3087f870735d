// Each use of a value has a kind.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in kinds
// CHECK: statement S1
// CHECK: uses 2.5{{.*}}: constant
// CHECK: uses %add: within the statement
// CHECK: uses %scale: read-only
// CHECK: uses {{.*}}: hoisted
// CHECK: uses %i.0: synthesizable
// CHECK: uses %sum.0: between statements
NOINLINE void kinds(long n, double scale, double *restrict y, const double *restrict bias) {
  double sum = 0;
  for (long i = 0; i < n; i++) {
    y[i] = (y[i] + 2.5) * scale + *bias + i + sum;
    sum += y[i];
  }
}

// CHECK-LABEL: {{^}}SCoP in branches
// CHECK: region statement S0
// CHECK: uses %while.body: block
NOINLINE void branches(long n, double *y) {
  for (long i = 0; i < n; i++)
    while (y[i] > 0.1) y[i] *= 0.5;
}

int main(void) {
  // TRACE: ferrite: kinds:{{[0-9]+}}: optimized version ran
  COMPARE(kinds(20, 0.5, A, B));
  // TRACE: ferrite: branches:{{[0-9]+}}: optimized version ran
  COMPARE(branches(100, A));
}

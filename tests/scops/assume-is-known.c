// What llvm.assume says is known, so it needs no assumption of its own.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in unaided
// CHECK: assumed that an integer does not wrap, which fails for {{.*}} p0 >= 129
NOINLINE void unaided(int n, double *y) {
  for (int i = 0; i < n; i++) y[(int8_t)i + 128] += i;
}

// CHECK-LABEL: {{^}}SCoP in before
// CHECK: known: {{.*}} <= 99
// CHECK-NOT: assumed that
// CHECK: must-write y[i0 + 128]
NOINLINE void before(int n, double *y) {
  __builtin_assume(n < 100);
  for (int i = 0; i < n; i++) y[(int8_t)i + 128] += i;
}

// CHECK-LABEL: {{^}}SCoP in inside
// CHECK: known: {{.*}} p0 <= 100 }
NOINLINE void inside(long n, double *y) {
  for (long i = 0; i < n; i++) {
    __builtin_assume(i < 100);
    y[i] += i;
  }
}

int main(void) {
  // TRACE: ferrite: unaided:{{[0-9]+}}: optimized version ran
  COMPARE(unaided(100, A));
  // TRACE: ferrite: unaided:{{[0-9]+}}: original ran; failed check: overflow
  COMPARE(unaided(200, A));
  // TRACE: ferrite: before:{{[0-9]+}}: optimized version ran
  COMPARE(before(50, A));
  // TRACE: ferrite: inside:{{[0-9]+}}: optimized version ran
  COMPARE(inside(100, A));
}

// An array that is accessed with several sizes has elements that divide them all.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in mixed
// CHECK: array bytes: strides [1]
// CHECK: must-write bytes[4*i0 .. 4*i0 + 3]
// CHECK: must-write bytes[i0]
NOINLINE void mixed(long n, unsigned char *bytes) {
  for (long i = 0; i < n; i++) {
    ((uint32_t *)bytes)[i] += 77;
    bytes[i] ^= 5;
  }
}

int main(void) {
  // TRACE: ferrite: mixed:{{[0-9]+}}: optimized version ran
  COMPARE(mixed(100, A));
}

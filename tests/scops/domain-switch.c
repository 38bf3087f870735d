// A switch on a counter splits the domain.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in cases
// CHECK: domain {{.*}} : (i0) mod 4 = 0 and
// CHECK: must-write x[i0]
// CHECK: domain {{.*}} : (-1 + i0) mod 4 = 0 and
// CHECK: must-write y[i0]
// CHECK: domain {{.*}} -2 + i0 <= 4*floor((i0)/4) < i0 }
// CHECK: must-write z[i0]
NOINLINE void cases(long n, double *restrict x, double *restrict y, double *restrict z) {
  for (unsigned long i = 0; i < n; i++) switch (i % 4) {
    case 0: x[i] += 1; break;
    case 1: y[i] *= 2; // Falls through.
    case 2: z[i] -= 3; break;
    }
}

int main(void) {
  // TRACE: ferrite: cases:{{[0-9]+}}: optimized version ran
  COMPARE(cases(101, A, B, C));
}

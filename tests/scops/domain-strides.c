// A loop may take any constant step, up or down.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in thirds
// CHECK: domain {{.*}} : i0 >= 0 and 3i0 <= -3 + p0 }
// CHECK: must-write y[3*i0 + 2]
NOINLINE void thirds(long n, double *y) {
  for (long i = 2; i < n; i += 3) y[i] += 1;
}

// CHECK-LABEL: {{^}}SCoP in down
// CHECK: domain {{.*}} : i0 >= 0 and 2i0 < p0 }
// CHECK: must-write y[p0 - 2*i0]
NOINLINE void down(long n, double *y) {
  for (long i = n; i > 0; i -= 2) y[i] += y[i + 2];
}

int main(void) {
  // TRACE: ferrite: thirds:{{[0-9]+}}: optimized version ran
  COMPARE(thirds(100, A));
  // TRACE: ferrite: down:{{[0-9]+}}: optimized version ran
  COMPARE(down(101, A));
}

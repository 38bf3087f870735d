// && and || intersect and unite domains.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in both
// CHECK: domain {{.*}} : 5 <= i0 < p1 and i0 < p0 }
// CHECK: must-write y[i0]
NOINLINE void both(long n, long m, double *y) {
  for (long i = 0; i < n; i++)
    if (i > 4 && i < m) y[i] += 1;
}

// CHECK-LABEL: {{^}}SCoP in either
// CHECK: domain {{.*}} : 0 <= i0 < p0 and (i0 > p1 or i0 <= 3) }
// CHECK: must-write y[i0]
NOINLINE void either(long n, long m, double *y) {
  for (long i = 0; i < n; i++)
    if (i < 4 || i > m) y[i] += 1;
}

int main(void) {
  // TRACE: ferrite: both:{{[0-9]+}}: optimized version ran
  COMPARE(both(100, 50, A));
  // TRACE: ferrite: either:{{[0-9]+}}: optimized version ran
  COMPARE(either(100, 50, A));
  // TRACE: ferrite: either:{{[0-9]+}}: optimized version ran
  COMPARE(either(100, 1, A));
}

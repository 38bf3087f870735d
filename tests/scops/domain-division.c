// Division and remainder by constants round towards zero, also for negative numbers.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in third
// CHECK-NOT: y[*]
// CHECK: must-write y[{{.*}}i0{{.*}}3
NOINLINE void third(long n, double *y) {
  for (long i = -20; i < n; i++) y[i / 3 + 20] += i;
}

// CHECK-LABEL: {{^}}SCoP in remainders
// CHECK: domain {{.*}} : (2 + i0) mod 5 = 0 and -20 <= i0 < 0 and i0 < p0 }
NOINLINE void remainders(long n, double *y) {
  for (long i = -20; i < n; i++)
    if (i % 5 == -2) y[i + 20] += 1;
}

int main(void) {
  // TRACE: ferrite: third:{{[0-9]+}}: optimized version ran
  COMPARE(third(100, A));
  // TRACE: ferrite: third:{{[0-9]+}}: optimized version ran
  COMPARE(third(-10, A));
  // TRACE: ferrite: remainders:{{[0-9]+}}: optimized version ran
  COMPARE(remainders(100, A));
}

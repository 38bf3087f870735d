// Bounds may be minima and maxima. A sliding window is counted from its centre.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in band
// CHECK: domain {{.*}} : 0 <= i0 < p0 and i1 >= -3 and -i0 <= i1 <= 3 and i1 < p0 - i0 }
// CHECK: must-write a[i0][i0 + i1]
NOINLINE void band(long n, double a[][100]) {
  for (long i = 0; i < n; i++)
    for (long j = i - 3 > 0 ? i - 3 : 0; j < (i + 4 < n ? i + 4 : n); j++) a[i][j] += 1;
}

int main(void) {
  // TRACE: ferrite: band:{{[0-9]+}}: optimized version ran
  COMPARE(band(100, A));
  // TRACE: ferrite: band:{{[0-9]+}}: optimized version ran
  COMPARE(band(2, A));
}

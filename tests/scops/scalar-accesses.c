// Phis, and values that cannot be recomputed, are accesses. So is what leaves the SCoP.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in total
// CHECK: value {{.*}}: double
// CHECK: phi [[SUM:sum.0.*]]: double
// CHECK: statement S1
// CHECK: read [[SUM]]
// CHECK: must-write [[SUM]]
NOINLINE double total(long n, const double *x) {
  double sum = 0;
  for (long i = 0; i < n; i++) sum += x[i];
  return sum;
}

// CHECK-LABEL: {{^}}SCoP in rotate
// CHECK: value [[FIRST:.*]]: double
// CHECK: must-write [[FIRST]][i0]
// CHECK: statement S2
// CHECK: read [[FIRST]][i0]
NOINLINE void rotate(long n, double a[][50]) {
  for (long i = 0; i < n; i++) {
    double first = a[i][0];
    for (long j = 0; j < 49; j++) a[i][j] = a[i][j + 1];
    a[i][49] = first;
  }
}

// CHECK-LABEL: {{^}}SCoP in two_ways_out
// CHECK: exit phi last.0: double
// CHECK-COUNT-2: must-write last.0
NOINLINE double two_ways_out(long n, long m, double *x) {
  double last;
  for (long i = 0;; i++) {
    last = x[i];
    if (i >= n) break;
    x[i] = last = last * 3;
    if (i >= m) break;
  }
  return last;
}

int main(void) {
  // TRACE: ferrite: total:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%a\n", total(100, A)));
  // TRACE: ferrite: rotate:{{[0-9]+}}: optimized version ran
  COMPARE(rotate(100, A));
  // TRACE-COUNT-2: ferrite: two_ways_out:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%a\n", two_ways_out(10, 20, A)));
  COMPARE(printf("%a\n", two_ways_out(20, 10, A)));
}

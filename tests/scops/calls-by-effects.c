// A call is modelled by what its attributes let it do to memory.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

NOINLINE __attribute__((const)) double square(double x) { return x * x; }
NOINLINE __attribute__((pure)) double peek(const double *x) { return x[-1]; }
NOINLINE void bump(double *x) { x[1] += x[0]; }

// CHECK-LABEL: {{^}}SCoP in no_memory
// CHECK: read y[i0]
// CHECK-NEXT: must-write y[i0]
NOINLINE void no_memory(long n, double *y) {
  for (long i = 0; i < n; i++) y[i] = square(y[i]);
}

// CHECK-LABEL: {{^}}SCoP in reads
// CHECK-NOT: may-write
// CHECK: read y[*]
// CHECK-NOT: may-write
// CHECK: must-write y[i0]
NOINLINE void reads(long n, double *y) {
  for (long i = 1; i < n; i++) y[i] += peek(&y[i]);
}

// CHECK-LABEL: {{^}}SCoP in writes
// CHECK: may-write y[*]
NOINLINE void writes(long n, double *y) {
  for (long i = 0; i < n; i++) bump(&y[i]);
}

// CHECK-LABEL: No SCoP in prints: it calls 'printf'
NOINLINE void prints(long n, double *y) {
  for (long i = 0; i < n; i++) printf("%a\n", y[i]++);
}

int main(void) {
  // TRACE: ferrite: no_memory:{{[0-9]+}}: optimized version ran
  COMPARE(no_memory(100, A));
  // TRACE: ferrite: reads:{{[0-9]+}}: optimized version ran
  COMPARE(reads(100, A));
  // TRACE: ferrite: writes:{{[0-9]+}}: optimized version ran
  COMPARE(writes(100, A));
  // TRACE-NOT: ferrite: prints
  COMPARE(prints(3, A));
}

// Control flow that is not affine becomes one statement, whose writes may or may not happen.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace %disable=presumptions | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in sparse
// CHECK: region statement S0
// CHECK-NEXT: domain [p0] -> { [i0] : 0 <= i0 < p0 }
// CHECK: read length[i0]
// CHECK: may-write y[i0]
NOINLINE void sparse(long n, double *restrict y, const unsigned char *restrict length) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < length[i]; j++) y[i] = y[i] * 0.5 + j;
}

// CHECK-LABEL: {{^}}SCoP in at_least_once
// CHECK: region statement S0
// CHECK: must-write y[i0]
NOINLINE void at_least_once(long n, double *restrict y, const double *restrict x) {
  for (long i = 0; i < n; i++) {
    double step = x[i];
    do {
      step *= 0.5;
      y[i] += step;
    } while (step > 0.01);
  }
}

// CHECK-LABEL: {{^}}SCoP in halvings
// CHECK: region statement S0
// CHECK: must-write [[COUNT:.*]][i0]
// CHECK: read [[COUNT]][i0]
NOINLINE void halvings(long n, long *restrict y, const double *restrict x) {
  for (long i = 0; i < n; i++) {
    long count = 0;
    double rest = x[i];
    do
      rest *= 0.5, count++;
    while (rest > 0.01);
    y[i] = count;
  }
}

// CHECK-LABEL: {{^}}SCoP in by_kind
// CHECK: region statement S0
// CHECK: may-write y[i0]
// CHECK: may-write y[i0 + 1]
// CHECK: may-write y[i0 + 2]
NOINLINE void by_kind(long n, double *restrict y, const unsigned char *restrict kind) {
  for (long i = 0; i < n; i++) switch (kind[i] & 7) {
    case 0: y[i] = 1; break;
    case 3: y[i + 1] *= 2; break;
    case 5: y[i + 2] -= 3; break;
    }
}

// CHECK-LABEL: {{^}}SCoP in merges
// CHECK: region statement S0
// CHECK: must-write phi
NOINLINE void merges(long n, double *restrict y, const double *restrict x) {
  for (long i = 0; i < n; i++) {
    double value = x[i];
    if (value > 0)
      do value *= 0.5;
      while (value > 0.01);
    y[i] = value;
  }
}

int main(void) {
  // TRACE: ferrite: sparse:{{[0-9]+}}: optimized version ran
  COMPARE(sparse(100, A, B));
  // TRACE: ferrite: at_least_once:{{[0-9]+}}: optimized version ran
  COMPARE(at_least_once(100, A, B));
  // TRACE: ferrite: halvings:{{[0-9]+}}: optimized version ran
  COMPARE(halvings(100, A, B));
  // TRACE: ferrite: by_kind:{{[0-9]+}}: optimized version ran
  COMPARE(by_kind(100, A, B));
  // TRACE: ferrite: merges:{{[0-9]+}}: optimized version ran
  COMPARE(merges(100, A, B));
}

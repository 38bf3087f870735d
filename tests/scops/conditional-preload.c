// A load is preloaded only if it runs, so a null pointer that the original avoids is not followed.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

struct options { double *weight; };

// CHECK-LABEL: {{^}}SCoP in weigh
// CHECK: invariant load {{.*}}: ptr
// CHECK-NEXT: preloaded if p0 - 1 >= 0 && p0 - p1 - 1 >= 0
// CHECK: invariant load {{.*}}: double
// CHECK-NEXT: preloaded if p0 - 1 >= 0 && p0 - p1 - 1 >= 0
NOINLINE void weigh(long n, long from, double *y, const struct options *options) {
  for (long i = 0; i < n; i++) {
    y[i] += 1;
    if (i >= from) y[i] *= *options->weight;
  }
}

// CHECK-LABEL: {{^}}SCoP in optional
// CHECK: parameter p1: i1
// CHECK: invariant load *weight
// CHECK-NEXT: preloaded if {{.*}}p1
NOINLINE void optional(long n, double *y, const double *weight) {
  for (long i = 0; i < n; i++) {
    y[i] += 1;
    if (weight) y[i] *= *weight;
  }
}

// No condition on the parameters says whether this load runs.
// CHECK-LABEL: {{^}}SCoP in on_data
// CHECK-NOT: invariant load
// CHECK: guarded statement S0
// CHECK: read weight[0]
NOINLINE void on_data(long n, double *restrict y, const double *restrict weight) {
  for (long i = 0; i < n; i++)
    if (y[i] > 5) y[i] *= *weight;
}

int main(void) {
  void *null = (void *)opaque(0);
  // TRACE: ferrite: weigh:{{[0-9]+}}: optimized version ran
  COMPARE(weigh(100, 50, A, &(struct options){B}));
  // TRACE: ferrite: weigh:{{[0-9]+}}: optimized version ran
  COMPARE(weigh(100, 100, A, null));
  // TRACE: ferrite: optional:{{[0-9]+}}: optimized version ran
  COMPARE(optional(100, A, B));
  // TRACE: ferrite: optional:{{[0-9]+}}: optimized version ran
  COMPARE(optional(100, A, null));
  // TRACE: ferrite: on_data:{{[0-9]+}}: optimized version ran
  COMPARE(on_data(100, A, null));
}

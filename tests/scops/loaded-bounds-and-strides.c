// Bounds, strides and bases are preloaded, also where one load gives the index of another.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

struct matrix { long rows, columns, stride; double *data; };

// CHECK-LABEL: {{^}}SCoP in scale
// CHECK-COUNT-4: invariant load
// CHECK: array {{.*}}: strides [8*p2][8]
// CHECK: domain {{.*}} : 0 <= i0 < p0 and 0 <= i1 < p1 }
NOINLINE void scale(struct matrix *m) {
  for (long i = 0; i < m->rows; i++)
    for (long j = 0; j < m->columns; j++) m->data[i * m->stride + j] *= 2;
}

// CHECK-LABEL: {{^}}SCoP in chosen
// CHECK: invariant load *which
// CHECK: invariant load sizes
// CHECK: domain {{.*}} : 0 <= i0 < p1 }
NOINLINE void chosen(const long *sizes, const int *which, double *y) {
  for (long i = 0; i < sizes[*which]; i++) y[i] += 1;
}

// The last index varies, so this is an ordinary read.
// CHECK-LABEL: {{^}}SCoP in varying
// CHECK-NOT: invariant load
// CHECK: read table[{{.*}}i0]
NOINLINE void varying(long n, long k, double table[restrict][50], double a[restrict][50]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < 50; j++) a[i][j] += table[k][i];
}

int main(void) {
  // TRACE: ferrite: scale:{{[0-9]+}}: optimized version ran
  COMPARE(scale(&(struct matrix){30, 40, 50, A}));
  // TRACE: ferrite: chosen:{{[0-9]+}}: optimized version ran
  COMPARE(chosen((long[]){5, 70}, &(int){1}, A));
  // TRACE: ferrite: varying:{{[0-9]+}}: optimized version ran
  COMPARE(varying(50, 3, B, A));
}

// Dimensions of fixed and of parametric size are recovered. Failing that, an array has one.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in fixed
// CHECK: array a: strides [4800][240][8]
// CHECK: must-write a[i0][i1][i2]
NOINLINE void fixed(double a[][20][30]) {
  for (long i = 0; i < 10; i++)
    for (long j = 0; j < 20; j++)
      for (long k = 0; k < 30; k++) a[i][j][k] += i;
}

// CHECK-LABEL: {{^}}SCoP in parametric
// CHECK: array a: strides [8*p0*p2][8*p2][8]
// CHECK: must-write a[i0][i1][i2]
NOINLINE void parametric(long n, long m, long width, double a[][n][m]) {
  for (long i = 0; i < 10; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < width; k++) a[i][j][k] = a[i][j][k] * 0.5 + j;
}

// CHECK-LABEL: {{^}}SCoP in rows_overlap
// CHECK: array a: strides [8]
// CHECK: must-write a[3*i0 + i1]
NOINLINE void rows_overlap(double *a) {
  for (long i = 0; i < 50; i++)
    for (long j = 0; j < 50; j++) a[3 * i + j] = a[3 * i + j] * 0.5 + i;
}

int main(void) {
  // TRACE: ferrite: fixed:{{[0-9]+}}: optimized version ran
  COMPARE(fixed(A));
  // TRACE: ferrite: parametric:{{[0-9]+}}: optimized version ran
  COMPARE(parametric(20, 30, 30, A));
  // TRACE: ferrite: parametric:{{[0-9]+}}: original ran; failed check: subscript range
  COMPARE(parametric(20, 30, 31, A));
  // TRACE: ferrite: rows_overlap:{{[0-9]+}}: optimized version ran
  COMPARE(rows_overlap(A));
}

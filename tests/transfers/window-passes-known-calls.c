// A window passes functions of the same file and of the C library, unless they write the buffer.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

#include <math.h>
#include <string.h>

static NOINLINE void inner(double *x, long n) { work(x, n); }
static NOINLINE void outer(double *x, long n) { inner(x, n), inner(x + 1, n - 1); }

NOINLINE void own(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 call
#pragma omp target enter data map(to: a[0:n])
  outer(b, n);
}

NOINLINE void library(double *a, double *b, double *c, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop and 1 call
#pragma omp target enter data map(to: a[0:n])
  memcpy(c, a, n * sizeof *a);
  for (long i = 0; i < n; i++) b[i] = sin(b[i]) + 3;
}

NOINLINE void hint(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 call
#pragma omp target enter data map(to: a[0:n])
  __builtin_prefetch(a, 1);
  outer(b, n);
}

NOINLINE void writes(double *a, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}touch{{.*}} the mapped data
#pragma omp target enter data map(to: a[0:n])
  outer(a, n);
}

int main(void) {
  // CHECK: ferrite: own:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), own(A, B, N));
  // CHECK: ferrite: library:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), library(A, B, C, N));
  COMPARE(hint(A, B, N));
  COMPARE(writes(A, N));
}

// The work after an upload ends while the copy is held back.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void sinks(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop, and stops at the function's end
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
}

NOINLINE void fenced(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: there is no host work to overlap
#pragma omp target enter data map(to: a[0:n])
  omp_get_wtime();
  work(b, n);
}

int main(void) {
  // CHECK: ferrite: sinks:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), sinks(A, B, N));
  // CHECK-NOT: transfer issued
  COMPARE(fenced(A, B, N));
}

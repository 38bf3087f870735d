// The pointer variable of an inlined helper dies with it. The wait still sinks into the caller.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

static inline void upload(double *a, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target enter data map(to: a[0:n])
}

NOINLINE void caller(double *a, double *b, long n) {
  upload(a, n);
  work(b, n);
}

int main(void) {
  // CHECK: ferrite: caller:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), caller(A, B, N));
  // CHECK: ferrite: caller:{{[0-9]+}}: transfer awaited early; failed check: overlap
  COMPARE(hold_copy_until_wait(), caller(A, A, N));
}

// An upload begins before the work above it. It stays below work that produces its data.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void rises(double *a, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop, and stops at the function's start
#pragma omp target enter data map(to: a[0:n])
}

NOINLINE void produces(double *a, long n) {
  work(a, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}the issue stops at {{.*}}which touches the mapped data
#pragma omp target enter data map(to: a[0:n])
}

int main(void) {
  // CHECK: ferrite: rises:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), rises(A, B, N));
  // CHECK-NEXT: order: work began first
  COMPARE(hold_work_at(A), produces(A, N));
}

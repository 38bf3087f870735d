// An upload from the heap overlaps the work, and ends before its buffer is freed.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void heap(double *b, long n) {
  double *a = malloc(n * sizeof *a);
  fill(a, n);
#pragma omp target enter data map(alloc: a[0:n])
  const double *copy = omp_get_mapped_ptr(a, 0);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop, and stops at {{.*}}free
#pragma omp target update to(a[0:n])
  work(b, n);
  free(a);
  show("device", copy, n * sizeof *copy);
}

int main(void) {
  // CHECK: ferrite: heap:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), heap(B, N));
}

// An upload from the stack ends with the life of its buffer, whose place the next one takes.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void stack(double *b, double *c, long n) {
  const double *copy;
  {
    double local[N];
    fill(local, N);
#pragma omp target enter data map(alloc: local)
    copy = omp_get_mapped_ptr(local, 0);
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop, and stops at {{.*}}the mapped data
#pragma omp target update to(local)
    work(b, n);
  }
  {
    double next[N];
    for (long i = 0; i < N; i++) next[i] = c[i] + 1;
    show("next", next, sizeof next);
  }
  show("device", copy, N * sizeof *copy);
}

int main(void) {
  // CHECK: ferrite: stack:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), stack(B, C, N));
}

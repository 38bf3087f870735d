// The two ends of a data region share their arrays, and each overlaps its own work.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void region(double *a, double *b, double *c, long n) {
  work(c, n);
  // CHECK-DAG: upload split: the issue rises over 1 loop{{.*}}before a kernel launch
  // CHECK-DAG: download split: the issue stops at a kernel launch{{.*}}the wait sinks over 1 loop
#pragma omp target data map(tofrom: a[0:n])
#pragma omp target
  work(a, n);
  work(b, n);
}

NOINLINE void idle(double *a, long n) {
  // CHECK-DAG: upload not split: there is no host work
  // CHECK-DAG: download not split: there is no host work
#pragma omp target data map(tofrom: a[0:n])
#pragma omp target
  work(a, n);
}

int main(void) {
  // CHECK: ferrite: region:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  // CHECK: ferrite: region:{{[0-9]+}}: transfer issued
  COMPARE(hold_work_at(C), region(A, B, C, N));
  COMPARE(idle(A, N));
}

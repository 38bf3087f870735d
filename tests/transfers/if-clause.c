// An issue rises with the condition of its if clause, and copies nothing when that is false.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void conditional(double *a, double *b, long n, int wanted) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop
#pragma omp target enter data map(to: a[0:n]) if(wanted)
}

NOINLINE void kernel(double *a, double *b, long n, int wanted) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target map(tofrom: a[0:n]) if(wanted)
  a[0] += 1;
}

int main(void) {
  // CHECK: ferrite: conditional:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), conditional(A, B, N, 1));
  // CHECK-NEXT: order: work began first
  COMPARE(hold_work_at(B), conditional(A, B, N, 0));
  // CHECK-NEXT: ferrite: kernel:{{[0-9]+}}: transfer issued
  // CHECK-NEXT: order: copy began before work
  COMPARE(hold_work_at(B), kernel(A, B, N, 1));
  // CHECK: order: work began first
  COMPARE(hold_work_at(B), kernel(A, B, N, 0));
}

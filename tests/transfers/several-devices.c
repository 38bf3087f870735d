// One window holds transfers to several devices, and each reaches its own.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void spread(double *a, double *b, double *c, long n, int device) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n]) device(device)
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n], c[0:n]) device(3)
  work(b, n);
}

int main(void) {
  report_devices();
  // CHECK: ferrite: spread:{{[0-9]+}}: transfer issued
  // CHECK: ferrite: spread:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  // CHECK-NEXT: worker: device 1
  // CHECK-NEXT: worker: device 3
  COMPARE(hold_copy_until_change(&B[N - 1]), spread(A, B, C, N, 1));
}

// The default device is a setting of the thread that reaches the construct, not of the worker.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void upload(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
}

int main(void) {
  report_devices();
  // CHECK: ferrite: upload:{{[0-9]+}}: transfer issued
  // CHECK: worker: device 2
  COMPARE(omp_set_default_device(2), hold_copy_until_change(&B[0]), upload(A, B, N));
  // CHECK: ferrite: upload:{{[0-9]+}}: transfer not issued; failed check: device
  COMPARE(omp_set_default_device(omp_get_initial_device()), upload(A, B, N));
}

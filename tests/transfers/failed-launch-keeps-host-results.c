// After a failed launch the host runs the kernel. No download overwrites its results, and nothing
// stays mapped.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void launch(double *a, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target map(tofrom: a[0:n])
  for (long i = 0; i < n; i++) a[i] += omp_is_initial_device() ? 5 : 9;
}

int main(void) {
  // CHECK: ferrite: launch:{{[0-9]+}}: transfer issued
  COMPARE(fail_launches(1), launch(A, B, N));
  // CHECK: ferrite: launch:{{[0-9]+}}: transfer issued
  COMPARE(fail_launches(0), launch(A, B, N));
}

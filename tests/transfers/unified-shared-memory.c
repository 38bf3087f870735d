// With shared memory a kernel may touch what it does not map, so no window holds a launch.
//
// RUN: %same %s %offload %trace | FileCheck %s

#pragma omp requires unified_shared_memory

#include "Inputs/buffers.h"

NOINLINE void unmapped_write(double *a, double *b, long n) {
#pragma omp target
  a[1] = 5;
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop{{.*}}before a kernel launch
#pragma omp target enter data map(close, to: a[0:n])
#pragma omp target
  a[0] = b[N - 1];
}

int main(void) {
  // CHECK: ferrite: unmapped_write:{{[0-9]+}}: transfer issued
  reset(), unmapped_write(A, B, N);
  show("host", A, N * sizeof *A), show("device", omp_get_mapped_ptr(A, 0), N * sizeof *A);
}

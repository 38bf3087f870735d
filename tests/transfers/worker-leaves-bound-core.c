// Under OMP_PROC_BIND the worker does not inherit its creator's one processor.
//
// REQUIRES: several-processors
// RUN: env OMP_PROC_BIND=true OMP_PLACES=threads %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void upload(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
}

int main(void) {
#pragma omp parallel num_threads(2)
  opaque(0);
  report_affinity();
  // CHECK: ferrite: upload:{{[0-9]+}}: transfer issued
  // CHECK: worker: has other processors
  COMPARE(hold_copy_until_change(&B[N - 1]), upload(A, B, N));
}

// The large upload of a kernel rises, though the host computes its scalars just before the launch.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE double total(double *a, double *b, long n) {
  work(b, n);
  double sum = b[1], scale = b[2];
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target parallel for map(to: a[0:n]) reduction(+ : sum) num_threads(1)
  for (long i = 0; i < n; i++) sum += a[i] * scale;
  return sum;
}

int main(void) {
  // CHECK: ferrite: total:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), printf("%a\n", total(A, B, N)));
}

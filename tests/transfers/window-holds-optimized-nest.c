// A nest inside a window is still transformed by the loop optimizer.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

enum { SIDE = 256 };

NOINLINE void columns(double *a, long n, int side, double b[side][side], double c[side][side]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target enter data map(to: a[0:n])
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < side; j++)
    for (int i = 0; i < side; i++) b[i][j] += c[i][j] + 3;
}

int main(void) {
  // CHECK: ferrite: columns:{{[0-9]+}}: transfer issued
  // CHECK-DAG: ferrite: columns:{{[0-9]+}}: optimized version ran
  // CHECK-DAG: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[SIDE * SIDE - 1]), columns(A, N, SIDE, (void *)B, (void *)C));
  // CHECK: ferrite: columns:{{[0-9]+}}: transfer awaited early; failed check: overlap
  COMPARE(hold_copy_until_wait(), columns(A, N, SIDE, (void *)A, (void *)C));
}

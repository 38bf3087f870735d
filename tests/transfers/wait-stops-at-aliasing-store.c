// The wait sinks through branches and their merged memory states, to a store on each path.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void branches(double *a, double *b, double *c, long n, int which) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 3 loops, and stops at {{.*}}which touches the mapped data
#pragma omp target enter data map(to: a[0:n])
  if (which & 1) work(c, n);
  else for (long i = 0; i < n; i++) c[i] -= 2;
  if (which & 2) a[1] = 5;
  work(b, n);
  a[0] = 7;
}

int main(void) {
  // CHECK: ferrite: branches:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), branches(A, B, C, N, 1));
  // CHECK: ferrite: branches:{{[0-9]+}}: transfer issued
  COMPARE(branches(A, B, C, N, 2));
}

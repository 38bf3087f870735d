// A download overlaps the work on both sides, up to the first read of its target.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE double overlaps(double *a, double *b, double *c, long n) {
  work(c, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split: the issue rises over 1 loop{{.*}}the wait sinks over 1 loop{{.*}}touches the mapped data
#pragma omp target exit data map(from: a[0:n])
  work(b, n);
  return a[0];
}

NOINLINE void consumes(double *a, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download not split: {{.*}}the wait stops at {{.*}}which touches the mapped data
#pragma omp target exit data map(from: a[0:n])
  work(a, n);
}

int main(void) {
  // CHECK: ferrite: overlaps:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  // CHECK: order: work ended before copy
  COMPARE(map(A), hold_work_at(C), hold_copy_until_change(&B[N - 1]), printf("%a\n", overlaps(A, B, C, N)));
  COMPARE(map(A), consumes(A, N));
}

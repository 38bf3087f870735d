// A transfer overlaps a host parallel region with any schedule, unless that writes the buffer.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void fixed(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 parallel region
#pragma omp target enter data map(to: a[0:n])
#pragma omp parallel for schedule(static)
  for (long i = 0; i < n; i++) b[i] += 3;
}

NOINLINE void dynamic(double *a, double *b, long n) {
#pragma omp parallel for schedule(dynamic, 4096)
  for (long i = 0; i < n; i++) b[i] += 3;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 parallel region
#pragma omp target enter data map(to: a[0:n])
}

NOINLINE long reduction(double *a, double *b, long n) {
  long count = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 parallel region
#pragma omp target enter data map(to: a[0:n])
#pragma omp parallel for reduction(+ : count)
  for (long i = 0; i < n; i++) count += a[i] > 0, b[i] += 3;
  return count;
}

int main(void) {
  // CHECK: ferrite: fixed:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), fixed(A, B, N));
  // CHECK: ferrite: dynamic:{{[0-9]+}}: transfer issued
  COMPARE(dynamic(A, B, N));
  // CHECK: ferrite: reduction:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), printf("%ld\n", reduction(A, B, N)));
  // CHECK: ferrite: fixed:{{[0-9]+}}: transfer {{not issued|awaited early}}; failed check: overlap
  COMPARE(hold_copy_until_wait(), fixed(A, A, N));
}

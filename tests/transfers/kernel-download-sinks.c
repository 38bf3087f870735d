// A kernel's download overlaps the host's work, up to the first use.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE double sinks(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's download split: {{.*}}the wait sinks over 1 loop
#pragma omp target map(tofrom: a[0:n])
  for (long i = 0; i < n; i++) a[i] += omp_is_initial_device() ? 1 : 2;
  work(b, n);
  return a[n - 1];
}

NOINLINE void uses(double *a, long n) {
#pragma omp target map(tofrom: a[0:n])
  for (long i = 0; i < n; i++) a[i] += 1;
  work(a, n);
}

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: sinks:{{[0-9]+}}: transfer issued
  // CHECK-NEXT: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), printf("%a\n", sinks(A, B, N)));
  // CHECK: transfer awaited early; failed check: overlap
  COMPARE(printf("%a\n", sinks(A, A, N)));
  // CHECK-NOT: transfer issued
  COMPARE(fail_launch(1), printf("%a\n", sinks(A, B, N)));
  COMPARE(uses(A, N));
}

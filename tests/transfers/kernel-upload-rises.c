// A kernel's own uploads move above the work before it, and its results still come back.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void to_and_from(double *a, double *b, double *c, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target map(to: a[0:n]) map(from: c[0:n])
  for (long i = 0; i < n; i++) c[i] = a[i] * 3;
}

NOINLINE void tofrom(double *a, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target map(tofrom: a[0:n])
  work(a, n);
}

NOINLINE void produced(double *a, long n) {
  work(a, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload not split: {{.*}}which touches the mapped data
#pragma omp target map(tofrom: a[0:n])
  work(a, n);
}

int main(void) {
  // CHECK: ferrite: to_and_from:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), to_and_from(A, B, C, N));
  // CHECK: ferrite: tofrom:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), tofrom(A, B, N));
  COMPARE(produced(A, N));
}

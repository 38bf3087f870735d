// LLVM merges the test of n > 0 in a kernel's fallback with that of the host's loop. The issue still
// rises over that loop, and the fallback alone is no work to rise over.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void after_kernel(double *a, double *b, long n) {
#pragma omp target
  for (long i = 0; i < n; i++) a[i] += 1;
  for (long i = 0; i < n; i++) b[i] += 3;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split: the issue rises over 1 loop
#pragma omp target update from(a[0:n])
}

NOINLINE void with_if_clause(double *a, double *b, long n, int wanted) {
  for (long i = 0; i < n; i++) b[i] += 3;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target map(tofrom: a[0:n]) if(wanted)
  for (long i = 0; i < n; i++) a[i] += 1;
}

NOINLINE void only_fallback(double *a, double *b, long n) {
#pragma omp target
  for (long i = 0; i < n; i++) b[i] += 1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download not split: {{.*}} stops at a kernel launch
#pragma omp target update from(a[0:n])
}

int main(void) {
  // CHECK: ferrite: with_if_clause:{{[0-9]+}}: transfer issued
  COMPARE(with_if_clause(A, B, N, 1));
  COMPARE(with_if_clause(A, B, N, 0));
  COMPARE(with_if_clause(A, B, 0, 1));
  double *a = A;
#pragma omp target enter data map(to: a[0:N])
  // CHECK: ferrite: after_kernel:{{[0-9]+}}: transfer issued
  COMPARE(after_kernel(A, B, N));
  COMPARE(after_kernel(A, B, 0));
}

// Transfers in one window run in their order, even a small one behind a large one.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void sequence(double *a, double *b, long n) {
#pragma omp target enter data map(alloc: a[0:n])
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target update to(a[0:n])
  work(b, n);
}

NOINLINE void round_trip(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target update to(a[0:n])
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split
#pragma omp target update from(a[0:8])
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split
#pragma omp target exit data map(from: a[0:n])
  work(b, n);
}

int main(void) {
  // CHECK: ferrite: sequence:{{[0-9]+}}: transfer issued
  COMPARE(sequence(A, B, N));
  // CHECK: ferrite: round_trip:{{[0-9]+}}: transfer issued
  // CHECK: ferrite: round_trip:{{[0-9]+}}: transfer issued
  // CHECK: ferrite: round_trip:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(map(A), hold_copy_until_change(&B[N - 1]), round_trip(A, B, N));
}

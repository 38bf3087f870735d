// A transfer of under 1 MiB stays a plain call, whether its size is constant or not.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void constant(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: it copies too little to pay for a thread
#pragma omp target enter data map(to: a[0:N - 1])
  work(b, n);
#pragma omp target exit data map(release: a[0:N - 1])
}

NOINLINE void variable(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target update to(a[0:n])
  work(b, n);
}

int main(void) {
  // CHECK-NOT: transfer issued
  COMPARE(constant(A, B, N));
  // CHECK: ferrite: variable:{{[0-9]+}}: transfer not issued; failed check: size
  COMPARE(map(A), variable(A, B, N - 1));
  // CHECK: ferrite: variable:{{[0-9]+}}: transfer issued
  COMPARE(map(A), variable(A, B, N));
}

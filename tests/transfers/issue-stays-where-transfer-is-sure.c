// An issue passes no work that may skip the transfer, and does not leave its loop.
//
// RUN: %ferrite %host %s -o %t.ll 2>&1 | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void may_return(double *restrict a, double *restrict b, long n) {
  for (long i = 0; i < n; i++) {
    if (b[i] < 0) return;
    b[i] += 1;
  }
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split
#pragma omp target enter data map(to: a[0:n])
}

NOINLINE void result_decides(double *restrict a, double *restrict b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}from which it is not sure to run
#pragma omp target enter data map(to: a[0:n]) if(b[0] > 1)
}

NOINLINE void repeated(double *restrict a, double *restrict b, long n, int steps) {
  work(b, n);
  for (int step = 0; step < steps; step++) {
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}the issue stops at the top of its loop
#pragma omp target update to(a[0:n])
    puts("step");
  }
}

NOINLINE void always_arrives(double *restrict a, double *restrict b, long n) {
  for (long i = 0; i < n; i++) {
    if (b[i] < 0) break;
    b[i] += 1;
  }
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop
#pragma omp target enter data map(to: a[0:n])
}

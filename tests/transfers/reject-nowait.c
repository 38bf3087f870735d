// A nowait construct stays as it is.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *Nowait$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

void asynchronous(double *restrict a, double *restrict b, long n) {
  work(b, n);
  // CHECK-COUNT-2: not split: it is asynchronous already
#pragma omp target enter data map(to: a[0:n]) nowait
  work(b, n);
#pragma omp target map(tofrom: a[0:n]) nowait
  a[0] = 1;
}

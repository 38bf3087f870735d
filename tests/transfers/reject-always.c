// A kernel that says 'always' would copy its data a second time.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *Always$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

void always(double *restrict a, double *restrict b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} transfer not split: a map clause says 'always'
#pragma omp target map(always, to: a[0:n])
  a[0] = 1;
}

// A transfer with only a short loop around it stays a plain call.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *NoWork$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

void idle(double *restrict a, double *restrict b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: there is no host work to overlap; the issue stops at the function's start
#pragma omp target enter data map(to: a[0:n])
  work(b, 100);
}

// A transfer whose constant sizes add up to under 1 MiB stays a plain call.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *Small$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

void small(double *restrict a, double *restrict b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: it copies too little to pay for a thread
#pragma omp target update to(a[0:N / 2], b[0:N / 2 - 1])
  work(b + N, n);
}

// A section with a stride stays a plain call.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *NonContiguous$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

double table[2 * N];

void strided(double *restrict b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} transfer not split: a section is not contiguous
#pragma omp target update to(table[0:N:2])
  work(b, n);
}

// A user's mapper decides at run time what is copied.
//
// RUN: %ferrite %host %s -o %t.ll -fsave-optimization-record -foptimization-record-file=%t.yaml \
// RUN:   2>&1 | FileCheck %s
// RUN: grep 'Name: *Mapper$' %t.yaml
// RUN: not grep ferrite_ %t.ll

#include "Inputs/buffers.h"

struct List {
  long length;
  double *data;
};
#pragma omp declare mapper(struct List list) map(list, list.data[0:list.length])

void mapped(struct List *lists, double *restrict b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} transfer not split: it has a user-defined mapper
#pragma omp target enter data map(to: lists[0:n])
  work(b, n);
}

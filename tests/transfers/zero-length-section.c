// An empty section copies nothing and overlaps nothing, alone or beside a large one.
//
// RUN: %same %s %offload %trace %force | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void sections(double *a, double *b, long n, long m) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n], b[1:m])
  work(b, N);
}

int main(void) {
  // CHECK: ferrite: sections:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), sections(A, B, N, 0));
  // CHECK: ferrite: sections:{{[0-9]+}}: transfer issued
  COMPARE(sections(A, B, 0, 0));
  // CHECK: ferrite: sections:{{[0-9]+}}: transfer issued
  COMPARE(sections(NULL, B, 0, 0));
}

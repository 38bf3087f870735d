// The length of a loop may not depend on data that the nest reads as it goes.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void ragged(int n, double a[n][n], const int *length) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a loop's end is not an affine function of the counters and of invariant values
  for (int j = 0; j < n; j++)
    for (int i = 0; i < length[j]; i++) a[i][j] *= 2;
}

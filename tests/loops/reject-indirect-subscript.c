// A store through a table of indices has no exact dependences.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void scatter(int n, double a[n][n], const int *row) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a subscript is not an affine function of the counters and of invariant values (line [[@LINE+2]])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[row[i]][j] += j;
}

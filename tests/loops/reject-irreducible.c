// A cycle with two entries is not a loop.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

void bounce(int n, double a[n][n], double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a jump leads into the middle of a cycle
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (b[i] > 0) goto second;
    first:
      a[i][j] += b[j];
    second:
      b[i] *= a[j][i];
      if (b[i] > 1) goto first;
    }
}

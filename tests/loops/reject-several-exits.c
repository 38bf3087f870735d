// A return from an inner loop is refused, and the remark gives its line.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

int scale(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized: a loop has no single exit, as with a break, a return or a goto (line [[@LINE+3]])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (a[i][j] < 0) return i;
      a[i][j] *= 2;
    }
  return -1;
}

// Nests beyond the fixed limits are refused, and the remark says which limit it was.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

#define LOOP(i) for (int i = 0; i < n; i++)
#define FOUR(x) x x x x

void deep(int n, double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it has too many nested loops
  LOOP(a) LOOP(b) LOOP(c) LOOP(d) LOOP(e) LOOP(f) LOOP(g) LOOP(h) LOOP(i) x[i] += x[a];
}

void many_statements(int n, double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it has too many statements
  LOOP(j) { FOUR(FOUR(FOUR(a[0][j] += b[0][j]; LOOP(i) b[i][j] += a[i][j];))) }
}

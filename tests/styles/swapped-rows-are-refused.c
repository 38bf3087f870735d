// A nest that changes its table of rows is refused. Without the swap, it is optimized.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/rows.h"

NOINLINE void fixed(int n, double **c, double **a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i][j] += a[i][j];
}

NOINLINE void swapping(int n, double **c, double **a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      c[i][j] += a[i][j];
      double *row = c[i];
      c[i] = c[j];
      c[j] = row;
    }
}

int main(void) {
  int n = opaque(301);
  double **c = new_rows(n, n, FENCE_AFTER), **a = new_rows(n, n, FENCE_AFTER);
  // CHECK: ferrite: {{.*}}fixed{{.*}}: optimized version ran
  fixed(n, c, a);
  // CHECK-NOT: ferrite: swapping
  swapping(n, c, a);
  show_rows(c, n, n);
}

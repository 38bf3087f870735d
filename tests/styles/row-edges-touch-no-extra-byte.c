// Partial tiles read no entry beyond a table of rows, and touch no byte beyond a row.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/rows.h"

NOINLINE void multiply(int n, int m, int p, double **c, double **a, double **b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] = 0;
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
    }
}

static void compare(int n, int m, int p, enum fence side) {
  double **c = new_rows(n, m, side);
  multiply(n, m, p, c, new_rows(n, p, side), new_rows(p, m, side));
  show_rows(c, n, m);
}

int main(void) {
  // CHECK-COUNT-6: ferrite: multiply:{{[0-9]+}}: optimized version ran
  for (enum fence side = FENCE_BEFORE; side <= FENCE_AFTER; side++) {
    compare(67, 61, 71, side);
    compare(49, 97, 53, side);
    compare(101, 47, 259, side);
  }
  // Without a term to add, the inputs' tables are never read.
  double **c = new_rows(67, 61, FENCE_AFTER);
  multiply(67, 61, opaque(0), c, NULL, NULL);
  show_rows(c, 67, 61);
}

// Rows from a table count as one array, once a check shows that no written row overlaps another.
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

enum { N = 67 };

static void compare(double **c, double **a, double **b) {
  multiply(opaque(N), opaque(N), opaque(N), c, a, b);
  show_rows(c, N, N);
}

int main(void) {
  double **a = new_rows(N, N, FENCE_AFTER), **b = new_rows(N, N, FENCE_AFTER);
  double **c = new_rows(N, N, FENCE_AFTER);
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  compare(c, a, b);

  // Rows that are only read may be shared.
  a[3] = a[40] = b[5];
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  compare(c, a, b);

  c[9] = c[50];
  // CHECK-NEXT: original ran; failed check: rows
  compare(c, a, b);

  c[9] = b[N - 1];
  // CHECK-NEXT: original ran; failed check: rows
  compare(c, a, b);

  // Two rows that share one element, and then two that only touch.
  static double pair[2 * N];
  fill(pair, 2 * N);
  a[20] = pair;
  c[9] = pair + N - 1;
  // CHECK-NEXT: original ran; failed check: rows
  compare(c, a, b);
  c[9] = pair + N;
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  compare(c, a, b);
}

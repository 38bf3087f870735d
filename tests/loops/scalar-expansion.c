// A scalar gets one copy for each column, unless its value flows from one column to the next.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#define CAPACITY (601 * 61)
#include "Inputs/arrays.h"

NOINLINE void legal(int n, int m, double *norms, double a[n][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: scalars expanded
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i][j] * a[i][j];
    norms[j] = sum / n;
  }
}

NOINLINE void illegal(int n, int m, double *norms, double a[n][m]) {
  double sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  for (int j = 0; j < m; j++) {
    for (int i = 0; i < n; i++) sum += a[i][j] * a[i][j];
    norms[j] = sum / n;
  }
}

int main(void) {
  // CHECK: ferrite: legal:{{[0-9]+}}: optimized version ran
  COMPARE(legal(61, 601, C, A));
  COMPARE(illegal(61, 601, C, A));
}

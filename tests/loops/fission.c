// An imperfect nest is split to reorder its inner part, unless its statements form a cycle.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#include "Inputs/arrays.h"

NOINLINE void legal(int n, double *sums, double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: loops split
  for (int j = 1; j < n; j++) {
    sums[j] = a[0][j - 1];
    for (int i = 0; i < n; i++) sums[j] += a[i][j];
  }
}

NOINLINE void illegal(int n, double *sums, double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  for (int j = 1; j < n; j++) {
    sums[j] = sums[j - 1];
    for (int i = 0; i < n; i++) sums[j] += a[i][j];
  }
}

int main(void) {
  // CHECK: ferrite: legal:{{[0-9]+}}: optimized version ran
  COMPARE(legal(191, C, A));
  COMPARE(illegal(191, C, A));
}

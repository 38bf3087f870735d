// A walk down columns becomes one along rows, unless a dependence would then point backwards.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#include "Inputs/arrays.h"

NOINLINE void legal(int n, double c[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: loops interchanged
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++) c[i][j] += c[i - 1][j - 1];
}

NOINLINE void illegal(int n, double c[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n - 1; i++) c[i][j] += c[i + 1][j - 1];
}

int main(void) {
  // CHECK: ferrite: legal:{{[0-9]+}}: optimized version ran
  COMPARE(legal(191, C));
  COMPARE(illegal(191, C));
}

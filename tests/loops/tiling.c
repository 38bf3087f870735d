// No order suits both arrays of a transpose, so it is tiled, unless a dependence crosses tiles backwards.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#define CAPACITY (531 * 531)
#include "Inputs/arrays.h"

NOINLINE void legal(int n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops tiled
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) c[i][j] = c[i - 1][j] + a[j][i];
}

NOINLINE void illegal(int n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) c[i][j] = c[i - 1][j + 1] + a[j][i];
}

int main(void) {
  // CHECK: ferrite: legal:{{[0-9]+}}: optimized version ran
  COMPARE(legal(531, C, A));
  COMPARE(illegal(531, C, A));
}

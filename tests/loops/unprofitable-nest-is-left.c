// A nest that is already in its best order stays, and is regenerated only when forced.
//
// RUN: %same %s %trace | FileCheck %s --implicit-check-not="ferrite: "
// RUN: %same %s %trace %force | FileCheck %s --check-prefix=FORCED

#include "Inputs/arrays.h"

NOINLINE void add(int n, double c[n][n], double a[n][n]) {
  // CHECK: :[[@LINE+2]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  // FORCED: :[[@LINE+1]]:{{.*}} nest optimized: regenerated in the same order
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i][j] += a[i][j];
}

// FORCED: ferrite: add:{{[0-9]+}}: optimized version ran
int main(void) { COMPARE(add(191, C, A)); }

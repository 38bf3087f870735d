// Conditions on counters become part of the statements' domains, and move with them.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#include "Inputs/arrays.h"

NOINLINE void band(int n, int width, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (i + width >= j) c[i][j] += a[i][j];
      else c[i][j] *= 0.5;
    }
}

NOINLINE void skewed(int n, int width, double c[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n - 1; i++)
      if (i + width >= j) c[i][j] += c[i + 1][j - 1];
}

int main(void) {
  // CHECK: ferrite: band:{{[0-9]+}}: optimized version ran
  COMPARE(band(191, 17, C, A));
  // CHECK: ferrite: band:{{[0-9]+}}: optimized version ran
  COMPARE(band(191, -17, C, A));
  COMPARE(skewed(191, 17, C));
}

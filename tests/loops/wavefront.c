// The rows of an in-place sweep run side by side, each behind the one before it.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native

#include "Inputs/arrays.h"

NOINLINE void sweep(int n, int m, double u[n][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed, {{.*}}8 iterations at a time
  for (int step = 0; step < 3; step++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        u[i][j] = (u[i - 1][j + 1] + u[i][j - 1] + u[i][j + 1] + u[i + 1][j - 1]) / 5;
}

// No fixed lag is enough.
NOINLINE void mirrored(int n, int m, double u[n][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) u[i][j] = (u[i - 1][m - j] + u[i][j - 1]) / 3;
}

int main(void) {
  // CHECK: ferrite: sweep:{{[0-9]+}}: optimized version ran
  COMPARE(sweep(191, 203, A));
  COMPARE(mirrored(191, 203, A));
  for (int n = 0; n < 30; n += 3)
    for (int m = 1; m < 40; m += 6) COMPARE(sweep(n, m, A));
}

// A triangular product in place is blocked, although its sums overwrite their own operands.
//
// RUN: %same %s %trace | FileCheck %s

#define CAPACITY (300 * 300)
#include "../loops/Inputs/arrays.h"

NOINLINE void by_steps(int n, int m, double x[m][n], double u[n][n], double scale) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: blocked in stages{{.*}}register kernel
  for (int column = 0; column < m; column++)
    for (int step = 0; step < n; step++) {
      double factor = scale * x[column][step];
      for (int row = 0; row < step; row++) x[column][row] += factor * u[step][row];
      x[column][step] = factor * u[step][step];
    }
}

NOINLINE void by_results(int n, int m, double x[n][m], double l[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: blocked in stages{{.*}}register kernel
  for (int column = 0; column < n; column++) {
    for (int row = 0; row < m; row++) x[column][row] *= l[column][column];
    for (int step = column + 1; step < n; step++)
      for (int row = 0; row < m; row++) x[column][row] += l[column][step] * x[step][row];
  }
}

// Each sum starts with the column that was finished last.
NOINLINE void latest_first(int n, int m, double x[n][m], double l[n][n]) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} blocked in stages
  for (int column = n - 1; column >= 0; column--)
    for (int step = column + 1; step < n; step++)
      for (int row = 0; row < m; row++) x[column][row] -= l[column][step] / 300 * x[step][row];
}

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: by_steps:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: by_results:{{[0-9]+}}: optimized version ran
  for (int n = 291; n >= 0; n -= 97) {
    COMPARE(by_steps(n, 283, A, B, 0.7));
    COMPARE(by_results(n, 283, A, B));
    COMPARE(latest_first(n, 50, A, B));
  }
}

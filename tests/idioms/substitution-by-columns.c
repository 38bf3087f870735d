// A triangular solve in axpy order is blocked, for right-hand sides in either direction.
//
// RUN: %same %s %trace | FileCheck %s

#define CAPACITY (300 * 300)
#include "../loops/Inputs/arrays.h"

NOINLINE void left(int n, int m, double x[m][n], double l[n][n], double scale) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: blocked in stages{{.*}}register kernel
  for (int column = 0; column < m; column++) {
    for (int row = 0; row < n; row++) x[column][row] *= scale;
    for (int step = 0; step < n; step++) {
      x[column][step] /= 30 + l[step][step];
      for (int row = step + 1; row < n; row++) x[column][row] -= x[column][step] * l[step][row];
    }
  }
}

NOINLINE void right(int n, int m, double x[n][m], double u[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int column = 0; column < n; column++) {
    for (int step = 0; step < column; step++)
      for (int row = 0; row < m; row++) x[column][row] -= u[column][step] * x[step][row];
    for (int row = 0; row < m; row++) x[column][row] /= 30 + u[column][column];
  }
}

NOINLINE void both(int n, int m, double x[m][n], double lu[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: blocked in stages{{.*}}register kernel
  for (int column = 0; column < m; column++) {
    for (int step = 0; step < n; step++)
      for (int row = step + 1; row < n; row++) x[column][row] -= x[column][step] * lu[step][row];
    for (int step = n - 1; step >= 0; step--) {
      x[column][step] /= 30 + lu[step][step];
      for (int row = 0; row < step; row++) x[column][row] -= x[column][step] * lu[step][row];
    }
  }
}

// Each right-hand side needs the one before it.
NOINLINE void chained(int n, int m, double x[m][n], double l[n][n]) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} register kernel
  for (int column = 1; column < m; column++)
    for (int step = 0; step < n; step++) {
      x[column][step] = (x[column][step] + x[column - 1][n - 1]) / 30;
      for (int row = step + 1; row < n; row++) x[column][row] -= x[column][step] * l[step][row];
    }
}

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: left:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: right:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: both:{{[0-9]+}}: optimized version ran
  for (int n = 291; n >= 0; n -= 97) {
    COMPARE(left(n, 283, A, B, 0.7));
    COMPARE(right(n, 283, A, B));
    COMPARE(both(n, 283, A, B));
    COMPARE(chained(n, 50, A, B));
  }
}

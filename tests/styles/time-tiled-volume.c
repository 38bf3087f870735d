// A stencil in three dimensions is tiled in time.
//
// RUN: %same %s %force %trace | FileCheck %s

#define CAPACITY (7 * 41 * 67)
#include "../loops/Inputs/arrays.h"

#define SWEEP(to, from)                                                                            \
  for (int i = 1; i < n - 1; i++)                                                                  \
    for (int j = 1; j < m - 1; j++)                                                                \
      for (int k = 1; k < p - 1; k++)                                                              \
        to[i][j][k] = 0.16 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +          \
                              from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1])

NOINLINE void heat(int steps, int n, int m, int p, double a[][m][p], double b[][m][p]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}skewed and tiled in time
  for (int t = 0; t < steps; t++) {
    SWEEP(b, a);
    SWEEP(a, b);
  }
}

int main(void) {
  // CHECK: ferrite: {{.*}}heat{{.*}}: optimized version ran
  COMPARE(heat(37, 7, 41, 67, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(heat(37, 7, 41, 67, A, A));
}

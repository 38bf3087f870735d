// Tiles in time run only on arrays that are too large to stay in the cache.
//
// RUN: %same %s %trace | FileCheck %s

#define CAPACITY (701 * 701)
#include "../loops/Inputs/arrays.h"

#define SWEEP(to, from)                                                                            \
  for (int i = 1; i < n - 1; i++)                                                                  \
    for (int j = 1; j < n - 1; j++)                                                                \
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1])

NOINLINE void jacobi(int steps, int n, double a[][n], double b[][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}skewed and tiled in time
  for (int t = 0; t < steps; t++) {
    SWEEP(b, a);
    SWEEP(a, b);
  }
}

int main(void) {
  // CHECK: ferrite: {{.*}}jacobi{{.*}}: optimized version ran
  COMPARE(jacobi(37, 701, A, B));
  // CHECK-NEXT: original ran
  COMPARE(jacobi(37, 100, A, B));
}

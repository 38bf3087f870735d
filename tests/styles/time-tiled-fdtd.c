// A statement that sets one boundary row moves through the tiles with the sweeps around it.
//
// RUN: %same %s %force %trace | FileCheck %s

#define CAPACITY (14 * 601)
#include "../loops/Inputs/arrays.h"

NOINLINE void fdtd(int steps, int n, int m, double ex[][m], double ey[][m], double hz[][m],
                   const double *source) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}skewed and tiled in time
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < m; j++) ey[0][j] = source[t];
    for (int i = 1; i < n; i++)
      for (int j = 0; j < m; j++) ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (int i = 0; i < n; i++)
      for (int j = 1; j < m; j++) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (int i = 0; i < n - 1; i++)
      for (int j = 0; j < m - 1; j++)
        hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}

int main(void) {
  // CHECK: ferrite: {{.*}}fdtd{{.*}}: optimized version ran
  COMPARE(fdtd(71, 14, 601, A, B, C, D));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(fdtd(71, 14, 601, A, B, C, C));
}

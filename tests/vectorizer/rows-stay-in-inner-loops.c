// Lanes across the rows of a large array gain little. Where the inner loops can run in vectors, they do.
//
// REQUIRES: avx512f
// RUN: %same %s -march=skylake-avx512 %trace | FileCheck %s --implicit-check-not="inner loop"

#include "check.h"

NOINLINE void refine(int n, double coarse[n][n], double fine[2 * n][2 * n]) {
  double middle[1024];
  for (int j = 0; j < n - 1; j++) {
    for (int i = 0; i < n; i++) middle[i] = coarse[j][i] + coarse[j + 1][i];
    for (int i = 0; i < n - 1; i++) {
      fine[2 * j][2 * i] += coarse[j][i];
      fine[2 * j][2 * i + 1] += 0.5 * (coarse[j][i] + coarse[j][i + 1]);
    }
    // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized
    for (int i = 0; i < n - 1; i++) {
      fine[2 * j + 1][2 * i] += 0.5 * middle[i];
      fine[2 * j + 1][2 * i + 1] += 0.25 * (middle[i] + middle[i + 1]);
    }
  }
}

int main(void) {
  enum { N = 150 };
  static double coarse[N * N], fine[4 * N * N];
  fill(coarse, N * N), fill(fine, 4 * N * N);
  // CHECK: optimized version ran
  refine(opaque(N), (void *)coarse, (void *)fine);
  show("fine", fine, sizeof fine);
}

// LLVM's SLP vectorizer packs these multiply-adds into one call, which names only its first lane.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace %disable=scops -march=x86-64-v3 | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void iterate(int n, int m, double (*restrict y)[4], const double (*x)[4]) {
  // CHECK: :[[#LINE:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    double v[4] = {0.1, 0.2, 0.3, 0.4};
    for (int k = 0; k < m; k++)
      for (int c = 0; c < 4; c++) v[c] = v[c] * v[c] + x[i][c] / 8;
    for (int c = 0; c < 4; c++) y[i][c] = v[c];
  }
}

int main(void) {
  // CHECK: ferrite: iterate:[[#LINE]]: optimized version ran
  COMPARE(iterate(203, 9, A, B));
}

// Unrolled, `0 + x * x` becomes a product, and LLVM fuses that one into the next step of the sum. No
// rolled loop has those bits. A sum that starts elsewhere is fused alike in all steps.
//
// REQUIRES: x86_64
// RUN: %same %s %force -march=x86-64-v3 -ffp-contract=fast -fno-vectorize -fno-slp-vectorize \
// RUN:   | FileCheck %s

#include "../loops/Inputs/arrays.h"

#define DISTANCES(start)                                                                           \
  for (int i = 0; i < n; i++)                                                                      \
    for (int j = 0; j < m; j++) {                                                                  \
      double sum = start;                                                                          \
      for (int k = 0; k < 9; k++) sum += (a[i][k] - b[k][j]) * (a[i][k] - b[k][j]);                \
      c[i][j] = sum;                                                                               \
    }

NOINLINE void from_zero(int n, int m, double c[n][m], double a[n][9], double b[9][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: LLVM rounds a multiply-add in more than one way
  DISTANCES(0)
}

NOINLINE void from_element(int n, int m, double c[n][m], double a[n][9], double b[9][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
  DISTANCES(c[i][j])
}

int main(void) {
  COMPARE(from_zero(131, 77, A, B, C));
  COMPARE(from_element(131, 77, A, B, C));
}

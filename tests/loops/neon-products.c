// NEON kernels keep the bits of floating-point products, fused or not, and of widening ones.
//
// REQUIRES: runs-aarch64
// RUN: %same %s %aarch64 %trace -DELEMENT=double -DLEFT=double -DRIGHT=double | FileCheck %s
// RUN: %same %s %aarch64 %trace -DELEMENT=float -DLEFT=float -DRIGHT=float | FileCheck %s
// RUN: %same %s %aarch64 %trace -DELEMENT=float -DLEFT=float -DRIGHT=float -ffp-contract=off \
// RUN:   | FileCheck %s
// RUN: %same %s %aarch64 %trace -DELEMENT=int -DLEFT=int8_t -DRIGHT=uint8_t | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void product(int n, int m, int d, ELEMENT c[n][m], LEFT a[n][d], RIGHT b[d][m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < d; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(67, 71, 301, C, A, B));
}

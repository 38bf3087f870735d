// Signed and unsigned bytes are multiplied into 32-bit sums.
//
// RUN: %same %s %trace | FileCheck %s

#define ELEMENT int
#include "Inputs/arrays.h"

NOINLINE void product(int n, int c[n][n], int8_t a[n][n], uint8_t b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(71, C, A, B));
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(product(71, C, A, C));
}

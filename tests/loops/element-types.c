// Kernels are built for each type of element. Narrow integers wrap as they do in the source.
//
// RUN: %same %s %trace -DELEMENT=float | FileCheck %s
// RUN: %same %s %trace -DELEMENT=int | FileCheck %s
// RUN: %same %s %trace -DELEMENT=int64_t | FileCheck %s
// RUN: %same %s %trace -DELEMENT=short | FileCheck %s
// RUN: %same %s %trace -DELEMENT=uint8_t | FileCheck %s --check-prefix=BYTES

#include "Inputs/arrays.h"

NOINLINE void product(int n, ELEMENT c[n][n], ELEMENT a[n][n], ELEMENT b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(139, C, A, B));
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: size
  COMPARE(product(3, C, A, B));
}

// Whether a kernel pays for bytes depends on the processor.
// BYTES: loop nest optimized
// BYTES: optimized version ran

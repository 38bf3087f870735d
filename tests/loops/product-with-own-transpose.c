// A times its transpose packs one array in two ways. The result may not be that array.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void gram(int n, int m, double c[n][n], double a[n][m]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel with 2 packed operands
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++) c[i][j] += a[i][k] * a[j][k];
}

int main(void) {
  // CHECK: ferrite: gram:{{[0-9]+}}: optimized version ran
  COMPARE(gram(67, 53, C, A));
  // CHECK: ferrite: gram:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(gram(67, 53, (void *)((double *)A + 66 * 53), A));
}

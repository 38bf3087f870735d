// A nest is optimized as a whole, though a part of it got versions before it was inlined.
//
// RUN: %same %s %trace -DKEPT= | FileCheck %s
// RUN: %same %s -DKEPT= | FileCheck %s --check-prefix=REMARK
// RUN: %same %s -DKEPT=NOINLINE | FileCheck %s --implicit-check-not="packed operands" --check-prefix=APART

#include "../loops/Inputs/arrays.h"

KEPT static void row(int n, double *c, double *a, double b[n][n]) {
  // APART: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < n; j++)
    for (int k = 0; k < n; k++) c[j] += a[k] * b[k][j];
}

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // REMARK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}packed operands
  for (int i = 0; i < n; i++) row(n, c[i], a[i], b);
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(opaque(150), C, A, B));
}

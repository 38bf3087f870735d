// One nest gets several versions, and the extents choose among them.
//
// RUN: %same %s %trace %disable=dispatch -g -Rpass-analysis=ferrite | FileCheck %s
// RUN: %same %s %trace %disable=dispatch,versions -Rpass-analysis=ferrite \
// RUN:   | FileCheck %s --check-prefix=ONE --implicit-check-not="version 2"

#include "../loops/Inputs/arrays.h"

// CHECK: remark: version 1, if {{.*}} >= {{[0-9]+}}{{.*}}: {{.*}}packed operands
// CHECK: remark: version 2, if {{.*}}register kernel [
// ONE: remark: version 1, if
NOINLINE void product(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran; version 1
  // ONE: optimized version ran
  COMPARE(product(opaque(200), opaque(200), opaque(200), C, A, B));
  for (int n = 14; n >= 2; n -= 12)
    // CHECK-NEXT: optimized version ran; version {{[23]}}
    // CHECK-NEXT: original ran; failed check: size
    COMPARE(product(opaque(n), opaque(n), opaque(n), C, A, B));
}

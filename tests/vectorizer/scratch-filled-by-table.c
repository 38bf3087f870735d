// A table says where the stores to a scratch row go. They must stay within what the loop reads.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void expand(int n, int m, const int *places, double *row, const double *x, double *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 private array
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++) row[places[k]] = x[i] / (k + 1);
    double value = 0;
    for (int k = 0; k < m; k++) value = value / 3 + row[k];
    y[i] = value;
  }
}

int main(void) {
  // CHECK: ferrite: expand:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: original ran
  COMPARE(expand(203, opaque(5), (int[]){3, 0, 4, 2, 1}, A, B, C));
  // CHECK: ferrite: expand:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(expand(203, opaque(5), (int[]){3, 0, 5, 2, 1}, A, B, C));
  // CHECK: ferrite: expand:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: original ran; failed check: scratch
  COMPARE(expand(203, opaque(5), (int[]){3, 0, 0, 2, 1}, A, B, C));
}

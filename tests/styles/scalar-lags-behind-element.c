// A scalar that follows an element only in some iterations cannot be kept in that element.
//
// RUN: %same %s %force %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void lagging(int n, double *restrict c, const double *restrict a, double *restrict d) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++) {
    double kept = c[i];
    for (int k = 0; k < n; k++) {
      c[i] = kept + a[k * 200 + i];
      if (k % 3 == 0) {
        d[k * 200 + i] = 1;
        kept = c[i];
      }
    }
  }
}

int main(void) {
  // CHECK: ferrite: {{.*}}lagging{{.*}}: optimized version ran
  COMPARE(lagging(191, C, A, D));
  // CHECK: ferrite: {{.*}}lagging{{.*}}: optimized version ran
  COMPARE(lagging(192, C, A, D));
}

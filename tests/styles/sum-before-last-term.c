// The value that a sum had before its last term is kept apart from the whole sum.
//
// RUN: %same %s %force %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

static void column(int n, const double *x, double *whole, double *partial) {
  double sum = *whole, before = 0;
  for (int j = 0; j < n; j++) {
    before = sum;
    sum += x[j * 200];
  }
  *whole = sum;
  *partial = before;
}

NOINLINE void columns(int n, double *restrict whole, double *restrict partial, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++) column(n, x + i, whole + i, partial + i);
}

int main(void) {
  // CHECK: ferrite: {{.*}}columns{{.*}}: optimized version ran
  COMPARE(columns(191, A, B, C));
}

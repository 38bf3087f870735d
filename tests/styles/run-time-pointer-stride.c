// A pointer that steps to an end by a run-time stride is a counted loop, if the stride is positive.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void column_sums(long n, long m, long stride, double *sums, const double *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized:
  for (long j = 0; j < m; j++) {
    double sum = 0;
    for (const double *p = a; p < a + n * stride; p += stride) sum += p[j];
    sums[j] = sum;
  }
}

int main(void) {
  // CHECK: ferrite: {{.*}}column_sums{{.*}}: optimized version ran
  COMPARE(column_sums(191, 191, 197, A, C));
  // CHECK-NOT: optimized version ran
  COMPARE(column_sums(191, 191, 0, A, C));
  COMPARE(column_sums(191, 191, -197, A, C));
}

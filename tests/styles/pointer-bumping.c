// A loop that walks a pointer up to an end has a counter like any other.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void multiply(int n, int m, int p, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++, a += p)
    for (int j = 0; j < m; j++) {
      const double *x = a, *y = b + j, *end = a + p;
      double sum = 0;
      while (x < end) {
        sum += *x++ * *y;
        y += m;
      }
      c[i * m + j] = sum;
    }
}

int main(void) {
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  COMPARE(multiply(67, 61, 71, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(multiply(67, 61, 71, A, A, B));
  COMPARE(multiply(67, 61, 0, C, A, B));
}

// One element shared with the result is enough to run the original, forced or not. Arrays that
// only touch, or that are only read, pass the check.
//
// RUN: %same %s %trace -fno-discard-value-names | FileCheck %s
// RUN: %same %s %trace -fno-discard-value-names %force | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void product(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  enum { N = 67 };
  double *c = (double *)C + N * N;
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: overlap ({{c, a|a, c}})
  COMPARE(product(N, c, c + N * N - 1, B));
  // CHECK: ferrite: product:{{[0-9]+}}: original ran; failed check: overlap ({{c, b|b, c}})
  COMPARE(product(N, c, A, c - N * N + 1));
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(N, c, c + N * N, c - N * N));
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(N, c, A, A));
}

// Rows are recovered from a[i * n + j], for each type of counter, but not from a[i * j].
//
// RUN: %same %s %trace -DINDEX=int | FileCheck %s
// RUN: %same %s %trace -DINDEX=size_t | FileCheck %s
// RUN: %same %s %trace -DINDEX=long | FileCheck %s
// RUN: %same %s %trace -DINDEX=unsigned | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void product(INDEX n, INDEX m, INDEX d, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (INDEX i = 0; i < n; i++)
    for (INDEX j = 0; j < m; j++)
      for (INDEX k = 0; k < d; k++) c[i * m + j] += a[i * d + k] * b[k * m + j];
}

NOINLINE void quadratic(INDEX n, double *c, const double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a subscript is not an affine function
  for (INDEX j = 0; j < n; j++)
    for (INDEX i = 0; i < n; i++) c[i * j] += a[i * n + j];
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(37, 101, 59, C, A, B));
  COMPARE(quadratic(150, C, A));
}

// A local sum is the kernel's accumulator. One that runs on from cell to cell cannot be.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#include "Inputs/arrays.h"

NOINLINE void product(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

NOINLINE void running(int n, double *c, const double *a, const double *b) {
  double sum = 0;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{it is already good|.*no other order is clearly faster}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(67, C, A, B));
  COMPARE(running(67, C, A, B));
}

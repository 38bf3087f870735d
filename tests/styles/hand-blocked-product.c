// A product that its author has tiled gets a register kernel too.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

static int min(int a, int b) { return a < b ? a : b; }

NOINLINE void multiply(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int ii = 0; ii < n; ii += 64)
    for (int kk = 0; kk < n; kk += 64)
      for (int jj = 0; jj < n; jj += 64)
        for (int i = ii; i < min(ii + 64, n); i++)
          for (int k = kk; k < min(kk + 64, n); k++)
            for (int j = jj; j < min(jj + 64, n); j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  COMPARE(multiply(191, C, A, B));
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  COMPARE(multiply(128, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(multiply(191, A, A, B));
}

// An accumulator may be updated under `if` or through ?:, depending on the data.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void under_if(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        if (a[i * n + k] > 0) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

NOINLINE void by_choice(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double best = 1e9;
      for (int k = 0; k < n; k++) {
        double via = a[i * n + k] + b[k * n + j];
        best = via < best ? via : best;
      }
      c[i * n + j] = best;
    }
}

int main(void) {
  // CHECK: ferrite: {{.*}}under_if{{.*}}: optimized version ran
  COMPARE(under_if(67, C, A, B));
  // CHECK: ferrite: {{.*}}by_choice{{.*}}: optimized version ran
  COMPARE(by_choice(67, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(under_if(67, A, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(by_choice(67, B, A, B));
}

// A helper that is a nest of its own still joins the loop into which it is inlined.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

static void apply(int m, int p, double *y, const double *matrix, const double *x) {
  for (int j = 0; j < m; j++) {
    double sum = 0;
    for (int k = 0; k < p; k++) sum += matrix[j * p + k] * x[k];
    y[j] = sum;
  }
}

NOINLINE void apply_all(int n, int m, int p, double *y, const double *matrix, const double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++) apply(m, p, y + i * m, matrix, x + i * p);
}

int main(void) {
  // CHECK: ferrite: {{.*}}apply_all{{.*}}: optimized version ran
  COMPARE(apply_all(67, 61, 71, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(apply_all(67, 61, 71, B, A, B));
}

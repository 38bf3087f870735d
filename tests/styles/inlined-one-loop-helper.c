// A helper's loop joins the nest into which it is inlined.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

static double dot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int k = 0; k < n; k++) sum += x[k] * y[k];
  return sum;
}

NOINLINE void gram(int n, int p, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = dot(p, a + i * p, b + j * p);
}

int main(void) {
  // CHECK: ferrite: {{.*}}gram{{.*}}: optimized version ran
  COMPARE(gram(67, 71, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(gram(67, 71, A, A, B));
}

// With debug information, a refusal gives the line of its cause as well as that of the nest, and
// ends in the name of the variable to look at.
//
// RUN: %same %s -g %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void direct(int n, double *c, const double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i * n + j] += a[i * n + j];
}

NOINLINE void scattered(int n, double *c, const double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: {{.*}}subscript{{.*}}line [[@LINE+4]]); see 'c' [
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      int row = a[i * n + j] * a[i * n + j] * n;
      c[row * n + j] += 1;
    }
}

int main(void) {
  // CHECK: ferrite: {{.*}}direct{{.*}}: optimized version ran
  COMPARE(direct(191, C, A));
  // CHECK-NOT: ferrite: scattered
  COMPARE(scattered(191, C, A));
}

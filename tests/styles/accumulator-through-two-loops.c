// A sum that is carried through two inner loops keeps the order of its terms.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void contract(int n, int p, int q, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        for (int l = 0; l < q; l++) sum += a[(i * p + k) * q + l] * b[(l * p + k) * n + j];
      c[i * n + j] = sum;
    }
}

int main(void) {
  // CHECK: ferrite: {{.*}}contract{{.*}}: optimized version ran
  COMPARE(contract(67, 13, 19, C, A, B));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(contract(67, 13, 19, A, A, B));
  COMPARE(contract(67, 13, 0, C, A, B));
}

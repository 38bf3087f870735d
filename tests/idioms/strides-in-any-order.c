// Nothing says which of two strides is the longer, so the check accepts either.
//
// RUN: %same %s %trace | FileCheck %s

#define CAPACITY (60 * 60 * 60)
#include "../loops/Inputs/arrays.h"

NOINLINE void sum_down(int n, long row, long plane, double *sums, double *terms) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int k = 1; k < n; k++)
        sums[k * plane + j * row + i] =
            sums[(k - 1) * plane + j * row + i] + terms[k * plane + j * row + i];
}

__attribute__((optnone)) int main(void) {
  // CHECK-COUNT-2: ferrite: sum_down:{{[0-9]+}}: optimized version ran
  COMPARE(sum_down(59, 60, 3600, A, B));
  COMPARE(sum_down(59, 3600, 60, A, B));
  // CHECK-COUNT-2: original ran; failed check: subscript range
  COMPARE(sum_down(59, 60, 3000, A, B));
  COMPARE(sum_down(59, 3000, 60, A, B));
}

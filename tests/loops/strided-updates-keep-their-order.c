// A loop that stores to a field and then reads it again is not declared parallel: LLVM would load all
// fields at once, before the store.
//
// RUN: %same %s %trace -march=native | FileCheck %s
// RUN: %same %s %force -march=native

#include "Inputs/arrays.h"

NOINLINE void eliminate(int n, int m, double (*q)[m][3], const double (*factor)[m]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: {{.*}}loops interchanged
  for (int i = 0; i < m; i++)
    for (int k = 0; k < n - 1; k++) {
      for (int f = 0; f < 3; f++) q[k][i][f] *= factor[k][i];
      for (int f = 0; f < 3; f++) q[k + 1][i][f] -= factor[k + 1][i] * q[k][i][f];
    }
}

int main(void) {
  // CHECK: ferrite: eliminate:{{.*}} optimized version ran
  COMPARE(eliminate(100, 130, A, B));
}

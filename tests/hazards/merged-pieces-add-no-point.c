// isl takes the first rows and the odd ones together for all rows, also within its code generator.
//
// RUN: %same %s %force %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE double some_rows(int n, double (*c)[n], double (*a)[n], double (*b)[n]) {
  double sum = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < i; k++) {
        c[i][j] += a[i][k] * b[k][j];
        if (i <= 2 || i % 2 == 1) sum -= a[j][k];
      }
  return sum;
}

int main(void) {
  // CHECK: ferrite: some_rows:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%a\n", some_rows(40, C, A, B)));
}

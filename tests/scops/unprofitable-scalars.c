// With -ferrite-unprofitable-scalars, a statement that writes a scalar is no reason to optimize.
//
// RUN: %same %s %trace | FileCheck %s --check-prefixes=DEFAULT,TRACE
// RUN: %same %s %trace -Xclang -mllvm -Xclang -ferrite-unprofitable-scalars \
// RUN:   | FileCheck %s --check-prefixes=OPTION,TRACE

#include "../loops/Inputs/arrays.h"

NOINLINE void sums(long n, double *restrict y, double a[restrict n][n]) {
  // DEFAULT: :[[@LINE+2]]:{{.*}} nest optimized
  // OPTION: :[[@LINE+1]]:{{.*}} nest not optimized: {{.*}}no other order is clearly faster
  for (long j = 0; j < n; j++) {
    double sum = 0;
    for (long i = 0; i < n; i++) sum += a[i][j];
    y[j] = sum;
  }
}

NOINLINE void columns(long n, double a[n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) a[i][j] += 1;
}

int main(void) {
  COMPARE(sums(200, A, B));
  // TRACE: ferrite: columns:{{[0-9]+}}: optimized version ran
  COMPARE(columns(200, A));
}

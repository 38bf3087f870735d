// A test of an option is one flag. As two ranges of an integer, each would get a copy of the loops.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %ferrite -O3 -I %S/../support -mllvm -ferrite-dump -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=DUMP
// DUMP: The new nest in solve
// DUMP-NOT: arg5 - 1 >= 0

#define CAPACITY (300 * 300)
#include "../loops/Inputs/arrays.h"

NOINLINE void solve(int n, int m, double x[m][n], double l[n][n], int divides) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int column = 0; column < m; column++)
    for (int row = 0; row < n; row++) {
      double rest = x[column][row];
      for (int step = 0; step < row; step++) rest -= l[row][step] / 300 * x[column][step];
      if (divides) {
        x[column][row] = rest / (30 + l[row][row]);
      } else {
        x[column][row] = rest;
      }
    }
}

__attribute__((optnone)) int main(void) {
  // CHECK-COUNT-3: ferrite: solve:{{[0-9]+}}: optimized version ran
  for (int divides = -1; divides <= 1; divides++) COMPARE(solve(291, 283, A, B, divides));
}

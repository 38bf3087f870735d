// A table that is filled diagonal by diagonal is filled row by row, where that is legal.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %trace %force

#include "../loops/Inputs/arrays.h"

#define FILL(name, extra)                                                                          \
  NOINLINE void name(int n, double *cost, const double *weight) {                                  \
    for (int length = 2; length <= n; length++)                                                    \
      for (int i = 0; i + length <= n; i++) {                                                      \
        int j = i + length - 1;                                                                    \
        double best = 1e300;                                                                       \
        for (int k = i; k < j; k++) {                                                              \
          double total = cost[i * n + k] + cost[(k + 1) * n + j] + weight[k] + (extra);            \
          best = total < best ? total : best;                                                      \
        }                                                                                          \
        cost[i * n + j] = best;                                                                    \
      }                                                                                            \
  }

// CHECK: table-by-diagonals.c:[[@LINE+1]]:{{.*}} diagonals turned into rows
FILL(intervals, 0)
// The first row is read by all, and rows that run upwards would fill it last.
// CHECK-NOT: diagonals turned into rows
FILL(reads_first_row, cost[length - 2])

// CHECK: intervals:{{.*}} optimized version ran
int main(void) {
  for (int n = 0; n < 4; n++)
    COMPARE(intervals(n, C, A));
  COMPARE(intervals(101, C, A));
  COMPARE(reads_first_row(101, C, A));
}

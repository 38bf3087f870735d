// The division that ends a row joins the sum's loop, so that the loops can be interchanged.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %trace %force

#define CAPACITY (701 * 701)
#include "../loops/Inputs/arrays.h"

// CHECK: substitution.c:[[@LINE+2]]:{{.*}} loops interchanged
NOINLINE void solve(int n, double *x, const double *lower) {
  for (int i = 0; i < n; i++) {
    double sum = x[i];
    for (int k = 0; k < i; k++)
      sum -= lower[k * n + i] * x[k];
    x[i] = sum / (n + lower[i * n + i]);
  }
}

// Each sum starts with the newest result, so no term can be added early.
// CHECK-NOT: loops interchanged
NOINLINE void newest_first(int n, double *x, const double *lower) {
  for (int i = 0; i < n; i++) {
    double sum = x[i];
    for (int k = i - 1; k >= 0; k--)
      sum -= lower[k * n + i] * x[k];
    x[i] = sum / (n + lower[i * n + i]);
  }
}

// CHECK: solve:{{.*}} optimized version ran
int main(void) {
  for (int n = 0; n < 4; n++)
    COMPARE(solve(n, C, A));
  COMPARE(solve(701, C, A));
  COMPARE(newest_first(101, C, A));
}

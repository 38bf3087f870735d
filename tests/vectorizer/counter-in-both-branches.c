// LLVM computes `i + 1` in each branch if one of them needs it, and joins the two. Unequal steps make
// no counter.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void equal(long n, double *restrict y, const double *x) {
  // CHECK-DAG: :[[#EQUAL:@LINE+1]]:{{.*}} loop vectorized:
  for (long i = 0; i < n; i++) {
    double v = x[i];
    if (v < 0) {
      y[i] = v;
      continue;
    }
    while (v > 0.01) v *= 0.4;
    y[i] = v + (i + 1);
  }
}

NOINLINE void unequal(long n, double *restrict y, const double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop not vectorized: its number of iterations
  for (long i = 0; i < n; i++) {
    double v = x[i];
    if (v < 0) {
      y[i++] = v;
      continue;
    }
    while (v > 0.01) v *= 0.4;
    y[i] = v + (i + 1);
  }
}

int main(void) {
  // CHECK: ferrite: equal:[[#EQUAL]]: optimized version ran
  COMPARE(equal(203, A, B));
  COMPARE(unequal(203, A, B));
}

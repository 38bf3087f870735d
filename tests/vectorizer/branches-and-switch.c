// Branches and switches on data become masks, at any depth.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void branches(int n, int mode, double *y, double *z, const double *x) {
  // CHECK: :[[#BRANCHES:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    if (x[i] > 0) {
      if (y[i] > x[i]) z[i] = y[i] / x[i];
      else if (mode) y[i] = x[i];
    } else if (x[i] < -0.5 || z[i] > 0) {
      y[i] -= z[i];
      if (y[i] < 0) continue;
      z[i] = 2;
    }
  }
}

NOINLINE void cases(int n, int steps, double *y, const double *x) {
  // CHECK: :[[#CASES:@LINE+1]]:{{.*}} loop vectorized: {{.*}}inner loop
  for (int i = 0; i < n; i++) {
    double v = y[i];
    for (int k = 0; k < steps; k++) {
      switch ((int)(6 * x[i] + k) % 6) {
      case 0: v += 1; break;
      case 1:
      case -1: v *= x[i]; // Falls through.
      case 2: v -= 0.25; break;
      case 4:
        if (v > 0) continue;
        v = -v;
        break;
      default: v /= 3;
      }
      v *= 0.75;
    }
    y[i] = v;
  }
}

int main(void) {
  // CHECK: ferrite: branches:[[#BRANCHES]]: optimized version ran
  COMPARE(branches(203, 0, A, B, C));
  // CHECK: ferrite: branches:[[#BRANCHES]]: optimized version ran
  COMPARE(branches(203, 1, A, B, C));
  // CHECK: ferrite: cases:[[#CASES]]: optimized version ran
  COMPARE(cases(203, 5, A, B));
  // Each result decides the next iteration's branch.
  // CHECK: ferrite: cases:[[#CASES]]: original ran; failed check: overlap
  COMPARE(cases(203, 5, (double *)A + 1, A));
}

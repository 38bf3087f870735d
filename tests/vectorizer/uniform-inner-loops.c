// The outer loop goes into lanes around inner loops that all lanes run equally often.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void horner(int n, int degree, double *y, const double *x, const double *c) {
  // CHECK: :[[#HORNER:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++) {
    double p = 0;
    for (int k = 0; k < degree; k++) p = p * x[i] + c[k];
    y[i] = p;
  }
}

NOINLINE void butterflies(int n, int size, double a[n][size]) {
  // CHECK: :[[#BUTTERFLIES:@LINE+1]]:{{.*}} loop vectorized: {{.*}} inner loops, 1 private array
  for (int i = 0; i < n; i++) {
    double t[32];
    for (int k = 0; k < size; k++) t[k] = a[i][k];
    for (int half = 1; half < size; half *= 2)
      for (int start = 0; start < size; start += 2 * half)
        for (int k = start; k < start + half; k++) {
          double low = t[k], high = t[k + half];
          t[k] = low + high, t[k + half] = low - high;
        }
    for (int k = 0; k < size; k++) a[i][k] = t[k];
  }
}

int main(void) {
  // CHECK: ferrite: horner:[[#HORNER]]: optimized version ran
  COMPARE(horner(203, 9, A, B, C));
  // CHECK: ferrite: butterflies:[[#BUTTERFLIES]]: optimized version ran
  COMPARE(butterflies(203, 16, A));
  // Each result changes the coefficients of the next.
  // CHECK: ferrite: horner:[[#HORNER]]: original ran; failed check: overlap
  COMPARE(horner(203, 9, A, B, A));
}

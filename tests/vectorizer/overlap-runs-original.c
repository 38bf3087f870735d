// The result is the same at every distance between two arrays. Those that only touch, or are only
// read, pass the check.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#define CAPACITY 1000
#include "../loops/Inputs/arrays.h"

NOINLINE void iterate(int n, int steps, double *y, const double *a, const double *b) {
  // CHECK: :[[#ITERATE:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    double v = a[i];
    for (int k = 0; k < steps; k++) v = v * b[i] + 0.25;
    y[i] = v;
  }
}

int main(void) {
  enum { N = 70 };
  double *y = B;
  // CHECK: ferrite: iterate:[[#ITERATE]]: optimized version ran
  COMPARE(iterate(N, 3, y, y + N, y - N));
  // CHECK-NEXT: ferrite: iterate:[[#ITERATE]]: optimized version ran
  COMPARE(iterate(N, 3, y, A, A));
  // CHECK-NEXT: ferrite: iterate:[[#ITERATE]]: original ran; failed check: overlap
  COMPARE(iterate(N, 3, y, y - 1, A));
  // CHECK-NEXT: ferrite: iterate:[[#ITERATE]]: original ran; failed check: overlap
  COMPARE(iterate(N, 3, y, A, y - 1));
  for (int distance = -N; distance <= N; distance++) COMPARE(iterate(N, 3, y, y + distance, A));
}

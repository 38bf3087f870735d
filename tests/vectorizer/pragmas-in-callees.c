// A pragma lets LLVM reorder a callee's sum, so the loop around the call stays as it is.
//
// RUN: %same %s %force %trace %disable=scops -fopenmp-simd | FileCheck %s

#include "../loops/Inputs/arrays.h"

static NOINLINE double any_order(int m, const double *x) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int k = 0; k < m; k++) sum += x[k];
  return sum;
}

static NOINLINE double in_order(int m, const double *x) {
  double sum = 0;
  for (int k = 0; k < m; k++) sum += x[k];
  return sum;
}

NOINLINE void steered(int n, int m, double *restrict y, const double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop not vectorized: a loop has its own 'vectorize' pragma
  for (int i = 0; i < n; i++) y[i] = any_order(m, x + i);
}

NOINLINE void free_to_change(int n, int m, double *restrict y, const double *x) {
  // CHECK-DAG: :[[#FREE:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i] = in_order(m, x + i);
}

int main(void) {
  COMPARE(steered(203, 100, A, B));
  // CHECK: ferrite: free_to_change:[[#FREE]]: optimized version ran
  COMPARE(free_to_change(203, 100, A, B));
}

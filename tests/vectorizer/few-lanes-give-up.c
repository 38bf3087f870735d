// Where few lanes enter a long inner loop, the first group gives up before it, and not after.
//
// RUN: %same %s %trace %disable=scops | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

NOINLINE void iterate(int n, int steps, float *restrict y, const float *x, const char *is_wet) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (is_wet[i]) {
      float a = x[i];
      for (int k = 0; k < steps; k++) a = a * 0.5f + x[k];
      y[i] = a;
    }
}

__attribute__((optnone)) int main(void) {
  enum { N = 64 };
  static char all[N], one[N] = {1};
  for (int i = 0; i < N; i++) all[i] = 1;
  // CHECK: ferrite: iterate:{{[0-9]+}}: optimized version ran
  COMPARE(iterate(N, 9000, A, B, all));
  // CHECK: ferrite: iterate:{{[0-9]+}}: original ran; failed check: divergence
  COMPARE(iterate(N, 9000, A, B, one));
}

// Where one lane keeps all the others waiting, the original takes over after a few groups.
//
// RUN: %same %s %trace %disable=scops | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

NOINLINE void iterate(int n, float *y, const float *x, const int *steps) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float a = x[i], b = 0;
    for (int k = 0; k < steps[i]; k++) a = a * 0.99f + x[i], b = b * 0.5f + x[i] * x[i];
    y[i] = a + b;
  }
}

int main(void) {
  enum { N = 2003 };
  static int even[N], skewed[N];
  for (int i = 0; i < N; i += opaque(1)) even[i] = 100 + i % 3, skewed[i] = i % 64 ? 1 : 90000;
  // CHECK: ferrite: iterate:{{[0-9]+}}: optimized version ran
  COMPARE(iterate(N, A, B, even));
  // CHECK-NEXT: ferrite: iterate:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: ferrite: iterate:{{[0-9]+}}: original ran; failed check: divergence
  COMPARE(iterate(N, A, B, skewed));
}

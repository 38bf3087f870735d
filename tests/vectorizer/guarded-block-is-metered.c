// The lanes gain only where the guard often holds, since the rest is one chain. Where it never does, the
// original takes over.
//
// REQUIRES: avx2
// RUN: %same %s %trace %disable=scops -march=x86-64-v3 | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"
#include <math.h>

NOINLINE void splat(int n, float *y, float x, float step, float reach) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++, x += step) {
    float r = x * x + 1;
    if (r >= reach) continue;
    y[i] += (1 - r * step) / sqrtf(r);
  }
}

// The rows gain on any data.
void disc(int n, double *restrict y, double step, double reach) {
  double down = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int j = 0; j < n; j++) {
    double across = -1;
    down += step;
    for (int i = 0; i < n; i++) {
      across += step;
      double r = across * across + down * down;
      if (r < reach) y[j * n + i] += (1 - sqrt(r)) / (sqrt(r) + 0.1);
    }
  }
}

int main(void) {
  // CHECK: ferrite: splat:{{[0-9]+}}: optimized version ran
  COMPARE(splat(opaque(4001), A, -20, 0.01f, opaque(300000)));
  // CHECK-NEXT: ferrite: splat:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: ferrite: splat:{{[0-9]+}}: original ran; failed check: divergence
  COMPARE(splat(opaque(4001), A, opaque(-20), opaque(1), opaque(0)));
}

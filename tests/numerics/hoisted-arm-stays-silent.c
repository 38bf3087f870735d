// LLVM hoists a logarithm out of its test and its loop, and the back end moves it back. As an argument of the
// vector loop, it would run before the test.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force -march=x86-64 -fno-math-errno -fno-unroll-loops \
// RUN:   %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 100 };
static float a[N], b[N];

NOINLINE void scale(int n, float x) {
  for (int i = 0; i < n; i++) {
    float other = a[i];
    while (other > 8) other /= 2;
    b[i] = b[i] * (other < x ? logf(x) : other);
  }
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) a[i] = i, b[i] = 2;
  // CHECK: optimized version ran
  // CHECK: raised: 0
  scale(N, 0);
  scale(N, -1);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));
  scale(N, 3);
  show("b", b, sizeof b);
}

// A test that all lanes share becomes a branch, and LLVM would do a short arm of that before the test. It has
// also taken a root out of an inner loop, and out of its test there.
//
// REQUIRES: avx2
// RUN: %same %s %trace %force -march=x86-64-v3 -fno-math-errno -fno-unroll-loops %disable=scops \
// RUN:   | FileCheck %s
// RUN: %same %s %trace %force -O2 -march=x86-64-v3 -fno-math-errno %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 128 };
static float a[N], b[N], zero[1];
static signed char bytes[N];

NOINLINE void carry(int n, float x, const float *restrict divisor, float *restrict out) {
  float last = 1;
  for (int i = 0; i < n; i++) {
    if (a[i] > 5 && *divisor != 0) last = x / *divisor;
    out[i] = last + a[i];
  }
}

NOINLINE void roots(int n, int m, float *restrict out) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < m; k++) {
      if (bytes[i] <= 0) continue;
      float root = sqrtf(bytes[i]);
      if (root > 0.25f) sum = 2 * sum + 8 / root;
    }
    out[i] = sum;
  }
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) a[i] = i, bytes[i] = i % 3 ? 4 : -7;
  // CHECK: carry:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  carry(N, 0, zero, b);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT));
  show("b", b, sizeof b);
  // CHECK: roots:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  feclearexcept(FE_ALL_EXCEPT);
  roots(N, 3, b);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT));
  show("b", b, sizeof b);
}

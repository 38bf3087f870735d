// An operation on invariants that LLVM has put before its test runs only if some lane needs it. So does
// one whose test is itself behind another.
//
// RUN: %same %s %force %trace %disable=scops -fno-math-errno | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"
#include <fenv.h>
#include <math.h>

NOINLINE void rare_root(int n, float *y, const float *x, const float *scale) {
  for (int i = 0; i < n; i++) y[i] = x[i] > 2 ? sqrtf(*scale * 3) : x[i];
}

NOINLINE void convert(int n, float *y, const float *x) {
  for (int i = 0; i < n; i++) {
    float v = x[i] * 9;
    for (int k = 0; k < 16 && v < 90; k++) {
      unsigned short whole = v > -1 && v < 65536 ? (unsigned short)v : 0;
      v = v <= 0.5f && whole <= 2 ? v + 3 : v * 1.5f;
    }
    y[i] = v;
  }
}

int main(void) {
  float negative = -opaque(1);
  fill(arrays, 4 * CAPACITY);
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: rare_root:{{[0-9]+}}: optimized version ran
  rare_root(203, A, B, &negative);
  // CHECK-NEXT: invalid 0
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
  show("roots", A, 203 * sizeof(float));
  // CHECK: ferrite: convert:{{[0-9]+}}: optimized version ran
  COMPARE(convert(203, A, B));
}

// Each of two conversions under one test gets a harmless operand, and LLVM must not drop the first.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %trace %force %disable=dispatch -DUNSIGNED | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

#ifdef UNSIGNED
typedef unsigned long Whole;
#else
typedef long Whole;
#endif

NOINLINE void truncate_all(long h, long w, double *restrict y, const double *restrict x,
                           double *restrict z) {
  for (long j = 0; j < w; j++)
    for (long i = 0; i < h; i++) {
      double own = x[i * w + j], whole = 0;
      if (isfinite(own)) whole = (Whole)own;
      y[i * w + j] = whole;
      z[i * w + j] += own;
    }
}

static double x[4096], y[4096], z[4096];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 4096; i++) x[i] = i % 7 ? i * 1024 : NAN;
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: truncate_all{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  truncate_all(128, 31, y, x, z);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT));
  show("y", y, sizeof y);
}

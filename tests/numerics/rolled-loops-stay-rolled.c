// Unrolled, the steps of the `while` would be hoisted out of their tests and of the loop around, and overflow.
//
// RUN: %same %s %trace %force -fno-unroll-loops | FileCheck %s

#include "check.h"
#include <fenv.h>

enum { N = 64 };

NOINLINE void escape(int n, const double *restrict start, const int *restrict times,
                     double *restrict sums) {
  for (int i = 0; i < n; i++) {
    double sum = sums[i];
    double first = start[i];
    for (int t = 0; t < 16; t++) {
      if (t > times[i]) break;
      double z = first;
      int steps = 0;
      while (z * z < 9 && steps++ < 16) z = z * z + 1;
      sum += steps + z;
    }
    sums[i] = sum;
  }
}

__attribute__((optnone)) int main(void) {
  static double start[N], sums[N];
  static int times[N];
  for (int i = 0; i < N; i++) start[i] = i % 3, times[i] = i % 4;
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: escape:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  escape(N, start, times, sums);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_OVERFLOW));
  show("sums", sums, sizeof sums);
}

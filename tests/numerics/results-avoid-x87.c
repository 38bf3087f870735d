// A version with several floating-point results does not return some on the x87 stack, whose loads raise
// `invalid` for a signalling NaN that the source only copies.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force | FileCheck %s

#include "check.h"
#include <fenv.h>

enum { N = 100 };
static double a[N][N], b[N][N], last[3];

NOINLINE void copy(int n) {
  double x = 0, y = 0, z = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) x = a[i][j], y = a[j][i], z = a[i][i], b[i][j] = x;
  last[0] = x, last[1] = y, last[2] = z;
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = __builtin_nans("");
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: copy:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  copy(N);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT));
  show("last", last, sizeof last);
}

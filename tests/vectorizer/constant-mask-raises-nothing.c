// In a loop of known length, the first group's mask is a constant. Its spare lanes still divide nothing.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace %disable=scops -O2 -march=x86-64-v3 | FileCheck %s
// RUN: %same %s %force %trace %disable=scops -O2 | FileCheck %s

#include "check.h"
#include <fenv.h>

NOINLINE void ratios(double *x, double **a, double **b) {
  for (int i = 0; i < 13; i++)
    for (int j = 0; j < 7; j++)
      for (int k = 0; k < 7; k++) x[j] += a[i][0] / b[k][j];
}

NOINLINE void quotients(double *x, const double *a, double scale) {
  for (int j = 0; j < 31; j++) x[j] = scale / a[j];
}

static double x[31], ones[31], *rows[13];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 31; i++) ones[i] = 1, rows[i % 13] = ones;
  // CHECK: ratios:{{[0-9]+}}: optimized version ran
  ratios(x, rows, rows);
  show("x", x, sizeof x);
  quotients(x, ones, 3);
  // CHECK: flags 0
  fprintf(stderr, "flags %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));
  show("x", x, sizeof x);
}

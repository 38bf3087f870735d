// What runs lane by lane stays behind its tests, in the optimizer and in the back end.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 200 };
static double results[N];

// Both arms begin alike, and Arm's back end would make selections of them.
NOINLINE void quotients(int n, const double *a, const int *steps, double *restrict r) {
  double s = 5;
  for (int i = 0; i < n; i++) {
    double x = a[i];
    s = s > 0.5 ? x / s : s < 0 ? x / s + 1 : x;
    double y = s;
    for (int k = 0; k < steps[i]; k++) y = y * 0.5 + x;
    r[i] = y;
  }
}

// The product comes after a join within its branch.
NOINLINE void product(int n, const double *a, const int *steps, double *restrict r) {
  double p = INFINITY;
  for (int i = 0; i < n; i++) {
    if (steps[i] < 20) p *= (i & 1 ? steps[i] : a[steps[i] % n]) + i;
    r[i] = a[i] + 1;
  }
  r[0] = p;
}

// The test is part of the recurrence, and later masks a quotient.
NOINLINE void quiet_test(int n, const double *limit, double *restrict r) {
  double s = 1;
  for (int i = 0; i < n; i++)
    if (isgreater(s, limit[i])) r[i] = 3 / (limit[i] + 1);
    else s = 0.75 * s + 0.5;
}

#define RUN(call)                                                                                  \
  feclearexcept(FE_ALL_EXCEPT), call,                                                              \
      fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT)),                  \
      show("results", results, sizeof results)

__attribute__((optnone)) int main(void) {
  static double a[N];
  static int steps[N];
  for (int i = 0; i < N; i++) a[i] = i % 5, steps[i] = i == 7 ? 16 : 20;
  // CHECK: ferrite: quotients:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  RUN(quotients(N, a, steps, results));
  // A quotient that the source computes still underflows.
  a[0] = 0x1p-1073;
  // CHECK: ferrite: quotients:{{[0-9]+}}: optimized version ran
  // CHECK: raised: {{[1-9]}}
  RUN(quotients(N, a, steps, results));
  a[0] = 0, steps[180] = 16;
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  RUN(product(N, a, steps, results));
  a[21] = NAN;
  // CHECK: ferrite: quiet_test:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  RUN(quiet_test(N, a, results));
}

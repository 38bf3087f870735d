// An operation under a condition sets no errno and no floating-point flag for the lanes that skip
// it. Those that reach it still do.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "check.h"
#include <errno.h>
#include <fenv.h>
#include <math.h>

enum { N = 203 };
static double x[N], y[N];

NOINLINE void library(int n, double *y, const double *x, double least) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i] = x[i] > least ? sqrt(x[i]) + log(x[i]) : 0;
}

NOINLINE void quotients(int n, double *y, const double *x, double least) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (x[i] > least) y[i] = 1 / x[i];
}

// The flags are not compared with the plain build, whose own vector code divides in all lanes.
static void report(void) {
  int error = errno, flags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  fprintf(stderr, "errno %s, flags %s\n", error ? "set" : "clear", flags ? "set" : "clear");
  printf("%d\n", error);
  show("y", y, sizeof y);
  errno = 0, feclearexcept(FE_ALL_EXCEPT);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = next_number() % 3;
  errno = 0;
  // CHECK: ferrite: library:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: errno clear, flags clear
  library(N, y, x, 0), report();
  // CHECK: ferrite: quotients:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: errno clear, flags clear
  quotients(N, y, x, 0), report();
  // CHECK: ferrite: library:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: errno set, flags set
  library(N, y, x, -0.5), report();
  // CHECK: ferrite: quotients:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: errno clear, flags set
  quotients(N, y, x, -0.5), report();
}

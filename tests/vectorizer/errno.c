// After a loop of sqrt, exp, pow and log, errno is what the last failing call left.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "check.h"
#include <errno.h>
#include <math.h>

enum { N = 203 };
static double x[N], y[N], z[N];

NOINLINE void roots(int n, double *y, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i] = sqrt(x[i]) + 1;
}

NOINLINE void mixed(int n, double *y, double *z, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    y[i] = sqrt(x[i]) + exp(x[i]);
    z[i] = log(x[i] + 2) * pow(1.25, x[i]);
  }
}

// This one looks at errno between the calls.
NOINLINE void failures(int n, double *y, double *z, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    errno = 0;
    y[i] = sqrt(x[i]) + exp(x[i]);
    z[i] = errno;
  }
}

// A NaN's sign is not specified.
static __attribute__((noinline, optnone)) void report(int expected) {
  printf("errno %d\n", errno);
  if (errno != expected) exit(1);
  for (int i = 0; i < N; i++) printf("%a %a\n", isnan(y[i]) ? 0 : y[i], isnan(z[i]) ? 0 : z[i]);
  errno = EINTR;
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = abs(next_number()) / 100.0;
  errno = EINTR;
  // CHECK: ferrite: roots:{{[0-9]+}}: optimized version ran
  roots(N, y, x), report(EINTR);
  // CHECK: ferrite: mixed:{{[0-9]+}}: optimized version ran
  mixed(N, y, z, x), report(EINTR);
  x[100] = -1;
  // CHECK: ferrite: roots:{{[0-9]+}}: optimized version ran
  roots(N, y, x), report(EDOM);
  // The later iteration decides, not the later statement.
  x[99] = 1000;
  // CHECK: ferrite: mixed:{{[0-9]+}}: optimized version ran
  mixed(N, y, z, x), report(EDOM);
  x[101] = 1000;
  // CHECK: ferrite: mixed:{{[0-9]+}}: optimized version ran
  mixed(N, y, z, x), report(ERANGE);
  // CHECK: ferrite: failures:{{[0-9]+}}: original ran; failed check: overlap
  failures(N, y, z, x), report(0);
}

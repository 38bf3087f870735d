// After calls that may set errno, it has the value that the last failing call gave it.
//
// RUN: %scops | FileCheck %s
// RUN: %same %s %force %trace | FileCheck %s --check-prefix=TRACE

#include <errno.h>
#include <math.h>

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in roots
// CHECK: may-write errno
NOINLINE void roots(long n, double y[n][n], double x[n][n], double offset) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) y[i][j] = sqrt(x[i][j] + offset);
}

// CHECK-LABEL: {{^}}SCoP in logarithms
// CHECK: may-write errno
NOINLINE void logarithms(long n, double y[n][n], double x[n][n]) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) y[i][j] = log(x[i][j]);
}

// One call fails with ERANGE and one with EDOM. An interchange would swap the two.
NOINLINE __attribute__((optnone)) void plant(double x[100][100], double early, double late) {
  for (long i = 0; i < 100; i++)
    for (long j = 0; j < 100; j++) x[i][j] = 1 + i + j;
  x[90][10] = early, x[10][90] = late;
}

#define WITH_ERRNO(call) COMPARE((errno = EINTR, call, printf("errno %d\n", errno)))

int main(void) {
  // TRACE-COUNT-2: ferrite: roots:{{[0-9]+}}: optimized version ran
  WITH_ERRNO(roots(100, A, B, 2));
  WITH_ERRNO(roots(100, A, B, 0));
  // TRACE-COUNT-2: ferrite: logarithms:{{[0-9]+}}: optimized version ran
  WITH_ERRNO((plant(B, 0, -1), logarithms(100, A, B)));
  WITH_ERRNO((plant(B, -1, 0), logarithms(100, A, B)));
}

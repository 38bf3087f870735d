// Small arrays that the host needs at every step go back to the launch. Large ones may be split.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void small(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    EACH(map(tofrom: a[0:n])) a[i] *= 0.5;
    for (long i = 0; i < n; i++) a[i] += step;
  }
}

NOINLINE void refilled(double *a, double *b, long n, long m, long steps) {
  for (long step = 0; step < steps; step++) {
    for (long i = 0; i < n; i++) a[i] += step;
    for (long i = 0; i < m; i++) b[i] = b[i] * 0.5 + 1;
    // CHECK-DAG: :[[@LINE+2]]:{{.*}} do not stay on the device: none is likely to be used again as it is
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
    EACH(map(tofrom: a[0:n])) a[i] *= 0.5;
  }
}

int main(void) {
  // CHECK: ferrite: small:{{[0-9]+}}: no array kept for a while; failed check: gain
  // CHECK: small: 40000 up, 40000 down
  COUNT("small", small(A, N, 40));
  COUNT("refilled", refilled(A, B, opaque(N), opaque(N), 3));
}

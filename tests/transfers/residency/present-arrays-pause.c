// A launch that finds its large arrays present soon stops testing them. Once they are absent, it
// keeps them again.
//
// RUN: %same %s %offload %trace | FileCheck %s

#define N 140000
#include "Inputs/ports.h"

NOINLINE void steps(double *a, long n, long count) {
  for (long step = 0; step < count; step++) {
#pragma omp target map(tofrom: a[0:n])
    a[step] += 1;
  }
}

int main(void) {
  // CHECK: array not kept; failed check: present
  // CHECK: no array kept for a while; failed check: gain
  // CHECK: present: 140000 up, 140000 down
  COUNT("present", PRAGMA(omp target data map(tofrom: A[0:N])) steps(A, opaque(N), opaque(145)));
  // CHECK-NOT: gain
  // CHECK: absent: 140000 up, 140000 down
  COUNT("absent", steps(A, opaque(N), opaque(100)));
}

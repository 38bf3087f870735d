// The runtime logs the same copies as without Ferrite.
//
// DEFINE: %{copies} = sed -En 's/.*Copying data from ([a-z ]*),.*(Size=[0-9]+).*/\1 \2/p' | sort
// RUN: %same %s %offload %trace | FileCheck %s
// RUN: env LIBOMPTARGET_INFO=32 %t.plain 2>&1 | %{copies} > %t.plain.log
// RUN: env LIBOMPTARGET_INFO=32 %t.ferrite 2>&1 | %{copies} > %t.ferrite.log
// RUN: diff %t.plain.log %t.ferrite.log
// RUN: grep 'device to host.* Size=1048576' %t.ferrite.log

#include "Inputs/buffers.h"

NOINLINE void kernel(double *a, double *b, double *c, long n) {
  work(b, n);
#pragma omp target map(to: a[0:n]) map(tofrom: c[0:n])
  for (long i = 0; i < n; i++) c[i] += a[i];
}

NOINLINE void region(double *a, double *b, long n) {
  work(b, n);
#pragma omp target data map(tofrom: a[0:n])
#pragma omp target
  work(a, n);
  work(b, n);
}

int main(void) {
  // CHECK: ferrite: kernel:{{[0-9]+}}: transfer issued
  COMPARE(kernel(A, B, C, N));
  // CHECK: ferrite: region:{{[0-9]+}}: transfer issued
  // CHECK: ferrite: region:{{[0-9]+}}: transfer issued
  COMPARE(region(A, B, N));
}

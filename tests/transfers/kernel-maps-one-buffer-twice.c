// Two maps of a kernel may name one buffer. Then their order decides what is copied.
//
// RUN: %same %s %offload %trace %force | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void both(double *a, double *c, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split
#pragma omp target map(to: a[0:n]) map(tofrom: c[0:n])
  for (long i = 0; i < n; i++) c[i] += a[i];
}

NOINLINE void in_and_out(double *a, double *c, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split
#pragma omp target map(to: a[0:n]) map(from: c[0:n])
  for (long i = 0; i < n; i++) c[i] = a == c ? i : a[i] + 1;
}

int main(void) {
  // CHECK: ferrite: both:{{[0-9]+}}: transfer issued
  COMPARE(both(A, A, B, N));
  // CHECK: ferrite: in_and_out:{{[0-9]+}}: transfer issued
  COMPARE(in_and_out(A, C, B, N));
  // CHECK: ferrite: in_and_out:{{[0-9]+}}: transfer not issued; failed check: overlap
  COMPARE(in_and_out(A, A, B, N));
}

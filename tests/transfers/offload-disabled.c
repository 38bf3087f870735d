// With offloading disabled, nothing is issued and the host runs the kernels.
//
// RUN: env OMP_TARGET_OFFLOAD=disabled %same %s %offload %trace \
// RUN:   | FileCheck %s --implicit-check-not='transfer issued'

#include "Inputs/buffers.h"

NOINLINE void kernel(double *a, double *b, long n) {
  work(b, n);
  // CHECK: kernel's upload split
#pragma omp target map(tofrom: a[0:n])
  work(a, n);
}

int main(void) {
  // CHECK: ferrite: kernel:{{[0-9]+}}: transfer not issued; failed check: device
  COMPARE(kernel(A, B, N));
}

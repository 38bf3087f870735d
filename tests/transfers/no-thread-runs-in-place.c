// Without a thread, a transfer runs where it was. With one or without, errno keeps its value.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

#include <errno.h>

NOINLINE void upload(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split
#pragma omp target enter data map(to: a[0:n])
  work(b, n);
}

NOINLINE void kernel(double *a, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split
#pragma omp target map(tofrom: a[0:n])
  work(a, n);
}

HELPER void upload_with_errno(void) {
  errno = EDOM;
  upload(A, B, N);
  printf("errno %d\n", errno);
}

int main(void) {
  any_kernel();
  // CHECK: ferrite: upload:{{[0-9]+}}: transfer issued
  COMPARE(upload_with_errno());
  fail_threads(1);
  // CHECK: ferrite: upload:{{[0-9]+}}: transfer not issued; failed check: thread
  COMPARE(upload_with_errno());
  // CHECK: ferrite: kernel:{{[0-9]+}}: transfer not issued; failed check: thread
  COMPARE(kernel(A, B, N));
}

// Work that ends or starts at a transfer's edge overlaps it. One byte more, and it does not.
//
// RUN: %same %s %offload %trace %force %disable=loops | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void bytes(char *a, char *b, long n) {
  for (long i = 0; i < n; i++) b[i] += 3;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: the issue rises over 1 loop{{.*}}tested at run time
#pragma omp target update to(a[0:n])
}

// An issue that cannot rise is tried again below the work.
int main(void) {
  // CHECK: ferrite: bytes:{{[0-9]+}}: transfer issued
  COMPARE(map(A), bytes((char *)A, (char *)A + N, N));
  // CHECK-NEXT: transfer not issued; failed check: overlap
  // CHECK-NEXT: transfer issued
  COMPARE(map(A), bytes((char *)A, (char *)A + N - 1, N));
  // CHECK-NEXT: transfer issued
  COMPARE(map(A), bytes((char *)A + N, (char *)A, N));
  // CHECK-NEXT: transfer not issued; failed check: overlap
  // CHECK-NEXT: transfer issued
  COMPARE(map(A), bytes((char *)A + N - 1, (char *)A, N));
}

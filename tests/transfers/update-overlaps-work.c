// Both directions of an update overlap the work. Only an upload overlaps reads of its own buffer.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void to(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target update to(a[0:n])
  for (long i = 0; i < n; i++) b[i] += a[i] + 3;
}

NOINLINE void from(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split: {{.*}}the wait sinks over 1 loop
#pragma omp target update from(a[0:n])
  work(b, n);
}

NOINLINE void reads_download(double *a, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download not split: {{.*}}which touches the mapped data
#pragma omp target update from(a[0:n])
  for (long i = 0; i < n; i++) b[i] += a[i];
}

int main(void) {
  // CHECK: ferrite: to:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(map(A), hold_copy_until_change(&B[N - 1]), to(A, B, N));
  // CHECK: ferrite: from:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(map(A), hold_copy_until_change(&B[N - 1]), from(A, B, N));
  COMPARE(map(A), reads_download(A, B, N));
}

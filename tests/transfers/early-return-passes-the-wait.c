// Every return from a window waits for the download.
//
// RUN: %same %s %offload %trace %force | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE long search(double *a, double *b, long n, double most) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} download split: {{.*}}the wait sinks over 1 loop
#pragma omp target update from(a[0:n])
  if (most < 0) return -1;
  for (long i = 0; i < n; i++) {
    if (b[i] > most) return i;
    b[i] += 3;
  }
  return n;
}

HELPER void run(double most) {
  long found = search(A, B, N, most);
  printf("%ld %a\n", found, A[N - 1]);
}

int main(void) {
  // CHECK: ferrite: search:{{[0-9]+}}: transfer issued
  COMPARE(map(A), run(-1));
  // CHECK: ferrite: search:{{[0-9]+}}: transfer issued
  COMPARE(map(A), run(0.9));
  // CHECK: ferrite: search:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(map(A), hold_copy_until_change(&B[N - 1]), run(2));
}

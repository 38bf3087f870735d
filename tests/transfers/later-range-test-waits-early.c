// A range that is known only inside the window is tested there, and may bring the wait forward.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

NOINLINE void pick(double *a, double *b, double **choices, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 2 loops{{.*}}tested at run time
#pragma omp target enter data map(to: a[0:n])
  long count = 0;
  for (long i = 0; i < n; i++) count += b[i] > 0;
  work(choices[count & 1], n);
}

int main(void) {
  // CHECK: ferrite: pick:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), pick(A, C, (double *[]){B, B}, N));
  // CHECK: ferrite: pick:{{[0-9]+}}: transfer awaited early; failed check: overlap
  COMPARE(hold_copy_until_wait(), pick(A, C, (double *[]){A, A}, N));
}

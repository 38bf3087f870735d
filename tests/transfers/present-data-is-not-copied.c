// Reference counts are as in the original. An upload of present data is not worth a thread.
//
// RUN: %same %s %offload %trace | FileCheck %s --check-prefixes=CHECK,GAIN
// RUN: %same %s %offload %trace %force | FileCheck %s --check-prefixes=CHECK,FORCE

#include "Inputs/buffers.h"

NOINLINE void enter(double *a, double *b, long n) {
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

int main(void) {
  // GAIN: enter:{{.*}} not issued; failed check: gain
  // FORCE: enter:{{.*}} transfer issued
  COMPARE(map(A), enter(A, B, N));
  // GAIN: kernel:{{.*}} not issued; failed check: gain
  // FORCE: kernel:{{.*}} transfer issued
  COMPARE(map(A), kernel(A, B, N));
}

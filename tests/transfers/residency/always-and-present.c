// `always` copies at each launch. `present` finds only what the program has mapped.
//
// RUN: %same %s %offload | FileCheck %s
// RUN: not --crash %t.ferrite absent 2>&1 | FileCheck %s --check-prefix=ABSENT

#include "Inputs/ports.h"

NOINLINE void always(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n], b[0:n])) a[i] += 1, b[i] -= 1;
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} 'a[0:n]' does not stay on the device: its map clause says 'always'
    EACH(map(always, to: a[0:n]) map(tofrom: b[0:n])) b[i] += a[i];
  }
}

NOINLINE void present(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n], b[0:n])) a[i] += 1, b[i] -= 1;
    EACH(map(present, to: a[0:n]) map(tofrom: b[0:n])) b[i] += a[i];
  }
}

int main(int count, char **arguments) {
  // CHECK: always, and present: 12000 up, 2000 down
  COUNT("always, and present", PRAGMA(omp target data map(tofrom: A[0:N])) always(A, B, N));
  // CHECK: always: 21000 up, 11000 down
  COUNT("always", always(A, B, N));
  // CHECK: {{^}}present: 2000 up, 2000 down
  COUNT("present", PRAGMA(omp target data map(tofrom: A[0:N])) present(A, B, N));
  // ABSENT: device mapping required by 'present' map type modifier does not exist
  if (count > 1) present(A, B, N);
}

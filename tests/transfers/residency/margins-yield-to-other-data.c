// The margin of an array that may grow can lie over other data, which is then mapped as it was.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void steps(double *a, double *b, long n, long m) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(tofrom: a[2:n])) a[2 + i] *= 0.5;
#pragma omp target map(tofrom: b[0:m])
    for (long i = 0; i < m; i++) b[i] += i;
  }
}

HELPER void with_present(double *b, long m) {
#pragma omp target data map(tofrom: b[0:m])
  steps(A, b, N, m);
}

int main(void) {
  // CHECK: apart: 1012 up, 1012 down
  COUNT("apart", steps(A, B, N, opaque(10)));
  // CHECK: present in the margin: 2012 up, 2012 down
  COUNT("present in the margin", with_present(A + N + 20, 10));
  // CHECK: in the margin: 3014 up, 3014 down
  COUNT("in the margin", steps(A, A + N + 20, N, opaque(10)));
}

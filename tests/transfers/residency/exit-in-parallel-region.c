// A path to `exit` in a parallel region costs nothing until it is taken. Its handlers see all data.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void checked(double *a, double *b, long n, double limit) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n]) map(from: b[0:10])) b[i % 10] = a[i] += 1;
    long count = 0;
#pragma omp parallel for
    for (int i = 0; i < 10; i++) {
      if (i == 9 && step > limit) exit(0);
#pragma omp atomic
      count += b[i] > 0;
    }
    printf("%ld\n", count);
  }
}

static void report(void) { show("A", A, N * sizeof *A); }

__attribute__((optnone)) int main(void) {
  // CHECK: passes: 1000 up, 1100 down
  COUNT("passes", checked(A, B, N, 100));
  atexit(report);
  checked(A, B, N, 5);
  return 1;
}

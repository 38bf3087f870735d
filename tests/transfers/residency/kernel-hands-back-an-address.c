// A pointer with no section reaches a kernel as it is, and the kernel may give it back to the host.
// With mandatory offloading, no host version of the kernel shows that.
//
// RUN: %same %s %offload -fopenmp-offload-mandatory | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void allocated(double **rows, long n) {
  double *a = calloc(n, sizeof *a);
#pragma omp target map(from: rows[0:10])
  for (int row = 0; row < 10; row++) rows[row] = a + row * (n / 10);
  for (int step = 0; step < 5; step++) EACH(map(tofrom: a[0:n])) a[i] += 1;
}

NOINLINE void variable(double **rows, long n) {
  double a[N] = {0}, *first = a;
#pragma omp target map(from: rows[0:10])
  for (int row = 0; row < 10; row++) rows[row] = first + row * (n / 10);
  for (int step = 0; step < 5; step++) {
    EACH(map(tofrom: a)) a[i] += 1;
    printf("%g\n", rows[2][3]);
  }
}

NOINLINE void unreachable(long n) {
  double *a = calloc(n, sizeof *a);
  for (int step = 0; step < 5; step++) EACH(map(tofrom: a[0:n])) a[i] += 1;
}

int main(void) {
  double *rows[10];
  // CHECK: allocated: 1000 up, 1010 down
  COUNT("allocated", allocated(rows, opaque(N)), printf("%g\n", rows[2][3]));
  // CHECK: variable: 1000 up, 15 down
  COUNT("variable", variable(rows, opaque(N)));
  // CHECK: unreachable: 1000 up, 0 down
  COUNT("unreachable", unreachable(opaque(N)));
}

// Once OpenMP has its threads for `nowait` constructs, one of them may map an array at any time.
//
// RUN: clang %openmp -DLIBRARY -c %s -o %t.o
// RUN: %same %s %offload %t.o | FileCheck %s

#ifdef LIBRARY
void launch_without_waiting(void) {
#pragma omp target nowait
  ;
}
#else
#include "Inputs/ports.h"

void launch_without_waiting(void);

NOINLINE void steps(double *a, long n) {
  for (int step = 0; step < 10; step++) EACH(teams distribute parallel for map(tofrom: a[0:n])) a[i] += 1;
}

int main(void) {
  // CHECK: first: 1000 up, 1000 down
  COUNT("first", steps(A, N));
  // CHECK: with workers: 1000 up, 1000 down
  COUNT("with workers", steps(A, N));
  // CHECK: with helpers: 10000 up, 10000 down
  COUNT("with helpers", launch_without_waiting(), steps(A, N));
#pragma omp taskwait
}
#endif

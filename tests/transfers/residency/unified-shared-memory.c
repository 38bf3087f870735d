// Under unified shared memory there is no copy to keep, and a kernel may touch anything.
//
// RUN: %same %s %offload %trace | FileCheck %s

#pragma omp requires unified_shared_memory

#include "Inputs/ports.h"

NOINLINE void steps(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(to: a[0:n]) map(tofrom: b[0:n])) b[i] += a[i];
    EACH(map(close, tofrom: a[0:n]) map(to: b[0:n])) a[i] += b[i]++;
  }
}

// The second kernel's section cannot be found before the first has run.
NOINLINE void chooses(double **choices, double ***best, long n) {
#pragma omp target
  *best = choices + (choices[0][0] < choices[1][0]);
  double *a = **best;
  // CHECK: the kernel's upload overlaps the kernel before it
  EACH(map(tofrom: a[0:n])) a[i] += 1;
}

int main(void) {
  // CHECK: array not kept; failed check: copy
  // CHECK: unified: 10000 up, 10000 down
  COUNT("unified", steps(A, B, N));
  double **best = NULL;
  COUNT("chosen", chooses((double *[]){A, B}, &best, N));
}

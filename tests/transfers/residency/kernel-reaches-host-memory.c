// A kernel may use a shared allocation with no mapping, so such an array does not stay.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void steps(double *a, uintptr_t address, long n) {
  for (int step = 0; step < 10; step++) {
    double sum = 0;
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(tofrom: sum)) sum += ((double *)address)[i];
    printf("%g\n", sum);
  }
}

NOINLINE double on_its_own(long n) {
  double a[N] = {0};
  for (int step = 0; step < 10; step++) EACH(map(tofrom: a)) a[i] += i;
  return a[n - 1];
}

void *llvm_omp_target_alloc_shared(size_t size, int device);

int main(void) {
  double *a = memset(llvm_omp_target_alloc_shared(N * sizeof *a, 0), 0, N * sizeof *a);
  // CHECK: array not kept; failed check: accessible
  COUNT("shared", steps(a, opaque((long)a), N));
  // CHECK: on its own: 1000 up, 1 down
  COUNT("on its own", printf("%g\n", on_its_own(opaque(N))));
}

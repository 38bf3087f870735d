// A section may have bytes that the program reaches only by another `restrict` pointer.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void columns(double *restrict even, double *restrict odd, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: even[0:2 * n])) even[2 * i] += 1;
    for (long i = 0; i < n; i++) odd[2 * i] += 2;
  }
}

// The second array takes the place of the first.
NOINLINE void freed_by_owner(const double *restrict in, void *owner, double *sum, long n) {
  for (int step = 0; step < 3; step++) EACH(map(to: in[0:n]) map(tofrom: sum[0:n])) sum[i] += in[i];
  free(owner);
  double *next = malloc(n * sizeof *next);
  for (long i = 0; i < n; i++) next[i] = -i;
  for (int step = 0; step < 3; step++) EACH(map(to: next[0:n]) map(tofrom: sum[0:n])) sum[i] += next[i];
  free(next);
}

int main(void) {
  COUNT("columns", columns(A, A + 1, N / 2));
  // CHECK: apart: 1000 up, 1000 down
  COUNT("apart", columns(A, B, N / 2));
  double *in = calloc(N, sizeof *in);
  COUNT("freed", freed_by_owner(in, in, A, N));
}

// The part of a `from` array that the kernel writes is right. The rest is undefined, as it was.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void steps(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(to: a[0:n]) map(from: b[0:2 * n])) b[i] = a[i] + step;
    if (step == 4) printf("%a\n", b[n - 1]);
  }
  for (long i = n; i < 2 * n; i++) b[i] = 0;
}

// What the host writes into the rest reaches the next kernel.
NOINLINE void completed(double *a, double *b, long n) {
  EACH(map(from: b[0:2 * n])) b[i] = i;
  memset(b + n, 0, n * sizeof *b);
  EACH(map(to: b[0:2 * n]) map(from: a[0:n])) a[i] = b[i] + b[n + i];
}

int main(void) {
  // CHECK: steps: 1000 up, 2001 down
  COUNT("steps", steps(A, B, N));
  // CHECK: completed: 1000 up, 2000 down
  COUNT("completed", completed(A, B, N));
}

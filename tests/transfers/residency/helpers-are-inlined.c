// Helpers with kernels are inlined, unless they forbid it.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#define ADD(name)                                                                                  \
  void name(double *x, const double *y, long n) {                                                  \
    EACH(map(tofrom: x[0:n]) map(to: y[0:n])) x[i] += y[i];                                        \
    EACH(map(tofrom: x[0:n])) x[i] /= 2;                                                           \
  }

ADD(add)
NOINLINE ADD(add_apart)

NOINLINE void together(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) add(a, b, n), add(b, a, n);
}

NOINLINE void apart(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) add_apart(a, b, n), add_apart(b, a, n);
}

int main(void) {
  // CHECK: together: 2000 up, 2000 down
  COUNT("together", together(A, B, N, 5));
  // CHECK: apart: 20000 up, 10000 down
  COUNT("apart", apart(A, B, N, 5));
}

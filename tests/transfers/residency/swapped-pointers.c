// Arrays are known by their addresses, so the pointers to them may change places.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void swapped(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    EACH(map(to: a[0:n]) map(from: b[0:n])) b[i] = a[n - 1 - i] + 1;
    double *old = a;
    a = b, b = old;
  }
}

// The inner part of `b` grows into the whole, with no trip to the host.
NOINLINE void inner(double *a, double *b, long n, long steps) {
  for (long step = 0; step < steps; step++) {
    EACH(map(to: a[0:n + 2]) map(from: b[1:n])) b[i + 1] = a[i] + a[i + 2];
    double *old = a;
    a = b, b = old;
  }
}

int main(void) {
  // CHECK: swapped: 1000 up, 2000 down
  COUNT("swapped", swapped(A, B, N, 9));
  // CHECK: inner: 1004 up, 2000 down
  COUNT("inner", inner(A, B, N, 9));
}

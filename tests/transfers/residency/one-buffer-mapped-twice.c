// Which of two entries copies a buffer depends on their order. It stays if the first does all.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void both_ways(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) EACH(map(tofrom: a[0:n], b[0:n])) b[i] += a[i] / 4;
}

NOINLINE void each_one_way(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(to: a[0:n]) map(tofrom: b[0:n])) {
      double value = a[i];
      b[i] = value * 2;
    }
  }
}

int main(void) {
  // CHECK: both ways: 1000 up, 1000 down
  COUNT("both ways", both_ways(A, A + opaque(0), N));
  // CHECK: ferrite: each_one_way:{{[0-9]+}}: array not kept; failed check: overlap
  // CHECK: each one way:
  COUNT("each one way", each_one_way(A, A + opaque(0), N));
}

// The runtime aborts on a section that partly overlaps a present one. Such sections merge, or take turns.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void shifted(double *a, long n, long shift) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(tofrom: a[shift:n])) a[shift + i] *= 0.5;
  }
}

// Here analysis sees it coming, and leaves room on the device.
NOINLINE void neighbours(double *a, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(tofrom: a[2:n])) a[2 + i] *= 0.5;
  }
}

NOINLINE void halves_then_whole(double *a, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    EACH(map(tofrom: a[n:n])) a[n + i] += 2;
    EACH(map(tofrom: a[0:2 * n])) a[i] -= a[n + i] / 8;
  }
}

NOINLINE void sliding(double *a, long n) {
  for (long step = 0; step < 100; step++) EACH(map(tofrom: a[10 * step:n])) a[10 * step + i] += 1;
}

int main(void) {
  // CHECK: neighbours: 1002 up, 1002 down
  COUNT("neighbours", neighbours(A, N));
  // CHECK: nearly the same: 2002 up, 2002 down
  COUNT("nearly the same", shifted(A, N, 2));
  // CHECK: half the same: 20000 up, 20000 down
  COUNT("half the same", shifted(A, N, N / 2));
  // CHECK: halves, then the whole: 4000 up, 4000 down
  COUNT("halves, then the whole", halves_then_whole(A, N));
  // CHECK: sliding: 100000 up, 100000 down
  COUNT("sliding", sliding(A, N));
}

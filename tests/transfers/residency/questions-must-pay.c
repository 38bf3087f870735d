// To ask about threads and shared memory takes longer than a small copy. A function that gains less
// than that in each run soon stops asking, and one that gains more does not.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void brief(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) EACH(map(tofrom: a[0:n])) a[i] += 1;
}

NOINLINE void lasting(double *a, long n, long steps) {
  for (long step = 0; step < steps; step++) EACH(map(tofrom: a[0:n])) a[i] += 2;
}

NOINLINE double own(long n, long steps) {
  double a[100] = {0};
  for (long step = 0; step < steps; step++) EACH(map(tofrom: a)) a[i] += 3;
  return a[n - 1];
}

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: brief:{{[0-9]+}}: array kept
  // CHECK: ferrite: brief:{{[0-9]+}}: array not kept; failed check: gain
  COUNT("brief", for (int run = 0; run < 12; run++) brief(A, N, opaque(2)));
  // CHECK: lasting: 200000 up, 200000 down
  COUNT("lasting", for (int run = 0; run < 200; run++) lasting(A, N, opaque(100)));
  // A private array needs no questions, but to keep it has a cost too.
  // CHECK: ferrite: own:{{[0-9]+}}: array kept
  // CHECK: ferrite: own:{{[0-9]+}}: array not kept; failed check: gain
  COUNT("own", for (int run = 0; run < 100; run++) A[run] = own(opaque(100), opaque(2)));
}

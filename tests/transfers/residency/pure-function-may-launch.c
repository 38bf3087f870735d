// A pure function of another file may launch a kernel, so arrays leave before it. They stay across
// one of the C library.
//
// RUN: %same %s %offload %S/../Inputs/pure-sum.c | FileCheck %s

#include "Inputs/ports.h"

__attribute__((pure)) double pure_sum(const double *a, long n);

NOINLINE void summed(double *a, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    a[3] = step;
    printf("%a\n", pure_sum(a, n));
  }
}

NOINLINE void compared(double *a, const double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n])) a[i] += 1;
    printf("%d\n", memcmp(a, b, n) > 0);
  }
}

int main(void) {
  // CHECK: summed: 20010 up, 10010 down
  COUNT("summed", summed(A, opaque(N)));
  // CHECK: compared: 1000 up
  COUNT("compared", compared(A, B, opaque(N)));
}

// -ferrite-force runs the new version at any size, but keeps the checks that make it legal.
//
// RUN: %same %s %trace | FileCheck %s --check-prefix=DEFAULT
// RUN: %same %s %trace %force | FileCheck %s --check-prefix=FORCED

#include "check.h"

NOINLINE void add(int n, double *a, const double *b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] += b[i * n + j];
}

int main(void) {
  double a[32], b[32];
  fill(a, 32), fill(b, 32);
  // DEFAULT-COUNT-2: original ran; failed check: size
  // FORCED: optimized version ran
  add(5, a, b);
  // FORCED: original ran; failed check: overlap
  add(5, a, a + 4);
  show("a", a, sizeof a);
}

// What the program has mapped is neither updated nor released.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/ports.h"

NOINLINE void steps(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: a[0:n], b[0:n])) b[i] += a[i]++;
    a[5] = 7;
  }
}

double grid[N];

// An implicit map takes the part that is present in place of the whole.
NOINLINE void middle(long n) {
  for (int step = 0; step < 10; step++) EACH() grid[10 + i] += 1;
}

int main(void) {
  // CHECK: ferrite: steps:{{[0-9]+}}: array not kept; failed check: present
  // CHECK: present: 2000 up, 2000 down
  COUNT("present", PRAGMA(omp target data map(tofrom: A[0:N])) {
    steps(A, B, N);
    show("inside", A, N * sizeof *A);
  });
  // CHECK: middle: 20 up, 20 down
  COUNT("middle", double *part = grid + 10; PRAGMA(omp target data map(tofrom: part[0:20])) middle(20));
  show("grid", grid, sizeof grid);
}

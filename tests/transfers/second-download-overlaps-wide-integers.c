// Work on data that could hold pointers is tested against the mapping of each download in the queue,
// and not against all of memory.
//
// RUN: %same %s %offload %trace | FileCheck %s --implicit-check-not='awaited early'
// CHECK-COUNT-2: ferrite: both:{{[0-9]+}}: transfer issued

#include "check.h"

enum { N = 1 << 18 };

NOINLINE void both(double *a, double *c, long *counts, long n) {
#pragma omp target update from(a[0:n])
#pragma omp target update from(c[0:n])
  for (long i = 0; i < n; i++) counts[i] += i;
}

int main(void) {
  double *a = malloc(N * sizeof *a), *c = malloc(N * sizeof *c);
  long *counts = calloc(N, sizeof *counts);
  fill(a, N), fill(c, N);
#pragma omp target enter data map(to: a[0:N], c[0:N])
  fill(a, N), fill(c, N);
  both(a, c, counts, opaque(N));
  show("a", a, N * sizeof *a), show("c", c, N * sizeof *c), show("counts", counts, N * sizeof *counts);
}

// Under unified shared memory, an array that may grow gets no copy of its own: a kernel may read it
// through a stored pointer. The same goes where only another file has the requirement.
//
// RUN: %same %s %offload -DREQUIRES %trace | FileCheck %s
// RUN: clang %openmp -c %S/Inputs/requires-unified.c -o %t.o
// RUN: %same %s %offload %t.o %trace | FileCheck %s
// CHECK: stays on the device across the loop
// CHECK-NOT: array kept
// CHECK: array not kept; failed check: copy
// CHECK-NOT: array kept

#include <stdio.h>
#include <stdlib.h>
#ifdef REQUIRES
#pragma omp requires unified_shared_memory
#endif

struct grid { double *cells; };

__attribute__((noinline)) double run(struct grid *g, double *b, long n) {
  double sum = 0;
  for (int step = 0; step < 4; step++) {
#pragma omp target teams distribute parallel for map(tofrom: b[1:n - 2])
    for (long i = 1; i < n - 1; i++) b[i] += 1;
#pragma omp target teams distribute parallel for map(tofrom: b[0:n])
    for (long i = 0; i < n; i++) b[i] *= 2;
#pragma omp target teams distribute parallel for map(to: g[0:1]) reduction(+: sum)
    for (long i = 0; i < n; i++) sum += g->cells[i];
  }
  return sum;
}

int main(void) {
  long n = 1 << 18;
  struct grid g = {calloc(n, sizeof(double))};
  printf("%.0f\n", run(&g, g.cells, n));
}

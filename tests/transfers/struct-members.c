// Members of a struct are issued, by a data construct and by a kernel, unless the work writes them.
//
// RUN: %same %s %offload %trace | FileCheck %s

#include "Inputs/buffers.h"

struct Grid {
  double cells[N];
  double edges[N];
};

NOINLINE void update(struct Grid *grid, double *b, long n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload split: {{.*}}the wait sinks over 1 loop
#pragma omp target enter data map(to: grid->cells)
  work(b, n);
  grid->cells[N - 1] = 7;
}

NOINLINE void kernel(struct Grid *grid, double *b, long n) {
  work(b, n);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} kernel's upload split: the issue rises over 1 loop
#pragma omp target map(to: grid->cells) map(tofrom: grid->edges)
  for (long i = 0; i < N; i++) grid->edges[i] += grid->cells[i];
}

NOINLINE void produced(struct Grid *grid) {
  work(grid->cells, N);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} upload not split: {{.*}}touch{{.*}} the mapped data
#pragma omp target enter data map(to: grid->cells)
}

int main(void) {
  // CHECK: ferrite: update:{{[0-9]+}}: transfer issued
  // CHECK: order: work ended before copy
  COMPARE(hold_copy_until_change(&B[N - 1]), update((struct Grid *)A, B, N));
  // CHECK: ferrite: kernel:{{[0-9]+}}: transfer issued
  // CHECK: order: copy began before work
  COMPARE(hold_work_at(B), kernel((struct Grid *)A, B, N), show("edges", A + N, N * sizeof *A));
  COMPARE(produced((struct Grid *)A));
}

// A guard on data is tested outside the loops that do not change it. A row that it rules out is not read.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

NOINLINE void update(int n, double c[restrict n][n], const char *mask, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (mask[i]) c[i][j] += a[i][j];
}

__attribute__((optnone)) int main(void) {
  enum { N = 512 };
  static char mask[N];
  double(*c)[N] = allocate_fenced(N * sizeof *c, FENCE_BEFORE);
  double(*a)[N] = allocate_fenced(N * sizeof *a, FENCE_BEFORE);
  fill(*a, N * N);
  for (int i = 0; i < N; i++)
    if (!(mask[i] = i % 7 == 3)) mprotect(a[i], sizeof *a, PROT_NONE);
  // CHECK: ferrite: update:{{[0-9]+}}: optimized version ran
  update(opaque(N), c, mask, a);
  show("c", c, N * sizeof *c);
}

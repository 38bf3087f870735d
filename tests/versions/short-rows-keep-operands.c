// Short rows that share their operands get a version, whose last vector overlaps the one before it. Rows
// that add to their results cannot repeat an element, and get none.
//
// REQUIRES: avx2
// RUN: %same %s %trace -march=x86-64-v3 | FileCheck %s --implicit-check-not="add_to"
// RUN: %same %s %trace -march=x86-64-v3 %force | FileCheck %s --check-prefix=FORCED
//
// CHECK: apply{{.*}}: optimized version ran
// FORCED: keep-operands.c:18:{{.*}}8 iterations at a time
// FORCED-NOT: 8 iterations at a time

#include "check.h"

#define TERM(k) d[k][j] * u[i][k]
#define SUM TERM(0) + TERM(1) + TERM(2) + TERM(3) + TERM(4) + TERM(5)

NOINLINE void apply(int n, int m, float out[n][m], float d[6][m], float u[n][6]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i][j] = SUM;
}

NOINLINE void add_to(int n, int m, float out[n][m], float d[6][m], float u[n][6]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) out[i][j] += SUM;
}

__attribute__((optnone)) static void *new_array(int count, enum fence side) {
  float *array = allocate_fenced(count * sizeof *array, side);
  return fill(array, count), array;
}

__attribute__((optnone)) int main(void) {
  for (int n = 200, m = 1; m < 27; m++)
    for (int side = 0; side < 2; side++) {
      void *out = new_array(n * m, side), *d = new_array(6 * m, side), *u = new_array(n * 6, side);
      apply(n, m, out, d, u);
      show("applied", out, n * m * sizeof(float));
      add_to(n, m, out, d, u);
      show("added", out, n * m * sizeof(float));
    }
}

// A tile's row that lies wholly outside the nest has an empty mask. Its address is a stack slot's, since a
// masked access to a page that is not mapped is very slow.
//
// REQUIRES: avx2
// RUN: %same %s %trace %force | FileCheck %s
// RUN: %ferrite -O3 -march=native %force -I %S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
//
// IR: %[[ROW:[0-9a-z.]+]] = select i1 %{{.*}}, ptr %{{.*}}, ptr %
// IR: @llvm.masked.load{{.*}} %[[ROW]],

#include "check.h"

NOINLINE void product(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
}

__attribute__((optnone)) static void *new_array(int count) {
  double *array = allocate_fenced(count * sizeof *array, FENCE_AFTER);
  return fill(array, count), array;
}

__attribute__((optnone)) int main(void) {
  void *c = new_array(1 * 70);
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  product(1, 70, 50, c, new_array(1 * 50), new_array(50 * 70));
  show("c", c, 70 * sizeof(double));
}

// The tiles at the edges of a small product overlap their neighbours. Each sum still gets each term
// once, and no byte beyond an array is touched.
//
// RUN: %same %s %trace -DELEMENT=double | FileCheck %s
// RUN: %same %s %trace -DELEMENT=float | FileCheck %s
// RUN: %same %s %trace -DELEMENT=int | FileCheck %s
// RUN: %if x86_64 %{ %same %s %trace -DELEMENT=double -march=x86-64 | FileCheck %s %}
// RUN: %if runs-aarch64 %{ %same %s %trace -DELEMENT=float %aarch64 %always-fused | FileCheck %s %}
//
// CHECK: optimized version ran; version {{[2-9]}}

#include "check.h"

NOINLINE void product(int n, int m, int p, ELEMENT c[n][m], ELEMENT a[n][p], ELEMENT b[p][m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j];
}

__attribute__((optnone)) static void *new_array(int count, enum fence side) {
  ELEMENT *array = allocate_fenced(count * sizeof *array, side);
  return fill(array, count), array;
}

__attribute__((optnone)) int main(void) {
  for (int n = 1; n < 19; n += 2)
    for (int m = 1; m < 42; m++) {
      int p = 9 + m % 5, side = (n + m) % 2;
      void *c = new_array(n * m, side);
      product(n, m, p, c, new_array(n * p, side), new_array(p * m, side));
      show("c", c, n * m * sizeof(ELEMENT));
    }
}

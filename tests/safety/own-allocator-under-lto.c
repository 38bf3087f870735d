// LTO inlines the program's own `malloc`. New code has its buffers from elsewhere.
//
// RUN: %same %s %trace %S/Inputs/bump-allocator.c -flto -fuse-ld=lld | FileCheck %s
// RUN: %same %s %trace %S/Inputs/bump-allocator.c -flto=thin -fuse-ld=lld | FileCheck %s
// RUN: %same %s %S/Inputs/bump-allocator.c -flto -fuse-ld=lld

#include <stdio.h>
#include <stdlib.h>

#define EACH(i, n) for (int i = 0; i < n; i++)

volatile int size = 300;

int main(void) {
  int n = size;
  double(*a)[n] = malloc(n * sizeof *a), (*b)[n] = malloc(n * sizeof *b);
  double(*c)[n] = malloc(n * sizeof *c);
  EACH(i, n) EACH(j, n) a[i][j] = i + j, b[i][j] = i - j, c[i][j] = 0;
  // CHECK: :[[@LINE+2]]:{{.*}} nest optimized: {{.*}}packed
  // CHECK: optimized version ran
  EACH(i, n) EACH(j, n) EACH(k, n) c[i][j] += a[i][k] * b[k][j];
  double *later = malloc(n * sizeof *later);
  later[1] = 3;
  printf("%g %g\n", c[size / 9][7], later[size - 299]);
}

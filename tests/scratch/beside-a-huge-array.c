// The static block lies within reach, even behind an array that fills the code model's range.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %trace -fno-pic -no-pie | FileCheck %s
// RUN: %same %s %trace -fuse-ld=lld | FileCheck %s
//
// CHECK: nest optimized: {{.*}}packed
// CHECK: optimized version ran

#include <stdio.h>

static double pool[300000000];

__attribute__((noinline)) void multiply(int n, double *c, double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int count, char **arguments) {
  int n = 199 + count;
  for (int i = 0; i < 2 * n * n; i++) pool[i] = i % 7;
  multiply(n, pool + 2 * n * n, pool, pool + n * n);
  printf("%g\n", pool[2 * n * n + 5]);
}

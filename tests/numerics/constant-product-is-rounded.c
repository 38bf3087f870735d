// `x + k * 0.1` is not fused once `k` is unrolled. With a loop that stays, it is.
//
// RUN: %same %s %trace -DTERMS=8 | FileCheck %s
// RUN: %same %s %trace -DTERMS=n | FileCheck %s
//
// CHECK: nest optimized
// CHECK: optimized version ran

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) void quadrature(int n, double *c, const double *a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double s = 0;
      for (int k = 0; k < TERMS; k++) {
        double x = a[i * n + j] + k * 0.1;
        s += x * x;
      }
      c[i * n + j] = s;
    }
}
int main(void) {
  volatile int size = 403;
  int n = size;
  double *a = malloc(8 * n * n), *c = malloc(8 * n * n);
  unsigned long hash = 0, bits;
  for (int i = 0; i < n * n; i++) a[i] = drand48();
  quadrature(n, c, a);
  for (int i = 0; i < n * n; i++) memcpy(&bits, c + i, 8), hash = hash * 1000003 ^ bits;
  printf("%016lx\n", hash);
}

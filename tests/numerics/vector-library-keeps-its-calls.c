// An interchange would turn scalar calls of `sin` into libmvec's, which give other bits. It takes
// place without that library, and where approximations are allowed.
//
// REQUIRES: x86_64
// RUN: %same %s -fno-math-errno -fveclib=libmvec | FileCheck %s
// RUN: %same %s -fno-math-errno %trace | FileCheck %s --check-prefixes=FIRES,RAN
// RUN: %ferrite -O3 -fno-math-errno -fveclib=libmvec -fapprox-func -Rpass=ferrite -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FIRES
//
// CHECK: not optimized: it calls {{.*}}sin{{.*}}, whose vector version gives other bits
// FIRES: nest optimized: loops interchanged
// RAN: optimized version ran

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
__attribute__((noinline)) void sines(int n, double *restrict c, const double *restrict a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) c[i * n + j] = sin(a[i * n + j]);
}
int main(void) {
  volatile int size = 403;
  int n = size;
  double *a = malloc(8 * n * n), *c = malloc(8 * n * n);
  unsigned long hash = 0, bits;
  for (int i = 0; i < n * n; i++) a[i] = 1 + drand48();
  sines(n, c, a);
  for (int i = 0; i < n * n; i++) memcpy(&bits, c + i, 8), hash = hash * 1000003 ^ bits;
  printf("%016lx\n", hash);
}

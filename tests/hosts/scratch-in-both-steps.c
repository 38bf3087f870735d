// Under full LTO, the link step may need scratch memory after it has made the compile step's local.
//
// RUN: %ferrite -O3 -flto -fuse-ld=lld -Rpass=ferrite -I %S/../support -c %s -o %t.first.o 2>&1 | FileCheck %s
// RUN: clang -O3 -flto -fno-unroll-loops -fno-vectorize -DSECOND -I %S/../support -c %s -o %t.second.o
// RUN: clang -O3 -flto -fuse-ld=lld -Wl,--load-pass-plugin=%plugin -Wl,-mllvm,-pass-remarks=ferrite \
// RUN:   %t.first.o %t.second.o -o %t 2>&1 | FileCheck %s
// RUN: clang -O3 -I %S/../support -c %s -o %t.plain.o
// RUN: clang -O3 -DSECOND -I %S/../support %s %t.plain.o -o %t.plain
// RUN: %t.plain > %t.expected
// RUN: %t | diff %t.expected -
// CHECK: packed operands

#define PRODUCT                                                                                    \
  for (int i = 0; i < n; i++)                                                                      \
    for (int j = 0; j < n; j++)                                                                    \
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];

#ifndef SECOND
__attribute__((noinline)) void first(int n, double *c, const double *a, const double *b) { PRODUCT }
#else
#include "../loops/Inputs/arrays.h"

void first(int n, double *c, const double *a, const double *b);

NOINLINE void second(int n, double *c, const double *a, const double *b) { PRODUCT }

int main(void) {
  COMPARE(first(opaque(190), A, B, C));
  COMPARE(second(opaque(180), A, B, C));
}
#endif

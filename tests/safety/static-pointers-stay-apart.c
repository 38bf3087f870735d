// New code takes static pointers as arguments. Other loops over their blocks still need no test for overlap,
// unless two of the pointers may hold the same block.
//
// DEFINE: %{ir} = %ferrite -O3 -fno-discard-value-names -S -emit-llvm %s -o - -Rpass=ferrite
// RUN: %{ir} -DSECOND='malloc(8 * n * n)' | llvm-extract --func=add -S | FileCheck %s --implicit-check-not=memcheck
// RUN: %{ir} -DSECOND='n % 2 ? a + 1 : malloc(8 * n * n)' | llvm-extract --func=add -S | grep memcheck
// RUN: %same %s -DSECOND='n % 2 ? a + 1 : malloc(8 * n * n)' | grep 'nest optimized'
// RUN: %same %s -DSECOND='malloc(8 * n * n)' | grep 'nest optimized'

#include "../support/check.h"

static double *a, *b;

NOINLINE void prepare(int n) { a = malloc(8 * n * n + 8), b = SECOND; }

NOINLINE void columns(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] = i - j, b[i * n + j] = i + j;
}

// CHECK: vector.body
NOINLINE void add(int count) {
  for (int i = 0; i < count; i++) b[i] += a[i];
}

int main(void) {
  int n = opaque(301);
  prepare(n), columns(n), add(n * n);
  printf("%a\n", b[n * n - 1]);
}

// A nest stays as it was if the plain build rounds one of its operations in two ways. Here only the
// inlined copy has a constant product.
//
// REQUIRES: avx2
// RUN: %same %s | FileCheck %s
// RUN: %same %s %trace -DINLINING=noinline | FileCheck %s --check-prefix=ONE
// RUN: %same %s %trace -ffp-contract=off | FileCheck %s --check-prefix=ONE
//
// CHECK: not optimized: LLVM rounds a multiply-add in more than one way (line [[@LINE+13]])
// ONE: nest optimized: loops interchanged
// ONE: optimized version ran

#include "check.h"

#ifndef INLINING
#define INLINING
#endif

__attribute__((INLINING)) void shift(int n, double *a, double step, double rate) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i * n + j] += step * rate;
}

static double a[300 * 300];

int main(void) {
  fill(a, 300 * 300);
  shift(opaque(300), a, 0.1, 0.7);
  show("a", a, sizeof a);
}

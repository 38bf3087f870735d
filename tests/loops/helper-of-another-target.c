// A helper that is inlined into a function with more features is optimized for those, and fuses as
// it does without the plugin. One that stays a function of its own is still optimized.
//
// REQUIRES: avx2
// RUN: %same %s -march=x86-64 %trace | FileCheck %s
// CHECK: register kernel
// CHECK: ferrite: fused:{{[0-9]+}}: optimized version ran
// CHECK: ferrite: product:{{[0-9]+}}: optimized version ran

#include "check.h"

void product(int n, double *restrict c, const double *a, const double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

NOINLINE __attribute__((target("avx2,fma"))) void fused(int n, double *c, double *a, double *b) {
  product(n, c, a, b);
}

int main(void) {
  static double a[67 * 67], b[67 * 67], c[67 * 67];
  __typeof__(product) *volatile plain = product;
  fill(a, 67 * 67), fill(b, 67 * 67);
  fused(opaque(67), c, a, b);
  plain(67, c, a, b);
  show("c", c, sizeof c);
}

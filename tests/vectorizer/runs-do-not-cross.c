// Adjacent stores wait for the last of them, and adjacent loads go up to the first. A load of what
// such a store writes stays behind it.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"

enum { ROWS = 48, WIDTH = 24 };

NOINLINE void suffix_sums(long stride, unsigned *b, const unsigned *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < ROWS; i++) {
    for (int j = 1; j < WIDTH - 1; j += 2) b[i * WIDTH + j] = a[i * stride + j] * 3;
    for (int j = WIDTH - 2; j-- > 0;) b[i * WIDTH + j] += b[i * WIDTH + j + 1];
  }
}

static unsigned a[ROWS * WIDTH], b[ROWS * WIDTH];

int main(void) {
  for (int i = 0; i < ROWS * WIDTH; i += opaque(1)) a[i] = i, b[i] = i * i;
  // CHECK: ferrite: suffix_sums:{{[0-9]+}}: optimized version ran
  suffix_sums(opaque(WIDTH), b, a);
  show("b", b, sizeof b);
}

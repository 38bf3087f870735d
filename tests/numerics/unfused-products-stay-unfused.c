// The SLP vectorizer shares one product between an addition and a subtraction, so neither is fused. Once
// the function has changed it no longer does, and `-ffp-contract=fast` ignores all flags.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace %disable=scops -march=x86-64-v3 -ffp-contract=fast | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

static NOINLINE void pair(int i, int m, float (*restrict y)[2], const float (*x)[2]) {
  float v[2] = {0.3f, x[i][1]}, w[2] = {0.37f, 0.91f}, u[2] = {0.91f, 0.37f};
  for (int c = 0; c < 2; c++) v[c] = x[i][c] * v[c] - v[c];
  for (int k = 0; k < 2; k++)
    for (int c = 0; c < 2; c++) v[c] = 0.37f * w[c] - v[c];
  for (int k = 0; k < m; k++)
    for (int c = 0; c < 2; c++) w[c] = w[c] * u[c] + v[c];
  for (int c = 0; c < 2; c++) y[i][c] = v[c] + w[c];
}

NOINLINE void all(int n, int m, float (*restrict y)[2], const float (*x)[2]) {
  for (int i = 0; i < n; i++) pair(i, m, y, x);
}

int main(void) {
  // CHECK: ferrite: all:{{[0-9]+}}: original ran
  COMPARE(all(203, 0, A, B));
  // CHECK: ferrite: all:{{[0-9]+}}: optimized version ran
  COMPARE(all(203, 2, A, B));
}

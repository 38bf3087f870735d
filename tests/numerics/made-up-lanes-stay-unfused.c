// The SLP vectorizer drops the flags of a sum for which it makes up a lane. `-ffp-contract=fast` would then
// fuse a sum of the original that the plain build leaves unfused.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace %disable=scops -march=x86-64-v3 -ffp-contract=fast | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

NOINLINE void all(int n, int m, float s, float (*restrict y)[4], const float (*x)[4]) {
  for (int i = 0; i < n; i++) {
    float v[4], w[4] = {x[i][0], 0.37f, 0.3f, x[i][3]}, u[4] = {0.7f, 0.37f, 0.1f, 0.7f};
    for (int c = 0; c < 4; c++) v[c] = s * x[i][c] - x[i][c];
    for (int k = 0; k < 3; k++) {
      for (int c = 0; c < 4; c++) w[c] = (w[c] * w[c] + v[c]) * 0.59f;
      float t = 0;
      for (int c = 0; c < 4; c++) t += v[c] * u[c];
      w[0] = t;
    }
    for (int k = 0; k < m; k++)
      for (int c = 0; c < 4; c++) w[c] = w[c] * u[c] + v[c];
    for (int c = 0; c < 4; c++) y[i][c] = v[c] + w[c];
  }
}

int main(void) {
  // CHECK: ferrite: all:{{[0-9]+}}: original ran
  COMPARE(all(203, 0, 0.43f, A, B));
  // CHECK: ferrite: all:{{[0-9]+}}: optimized version ran
  COMPARE(all(203, 2, 0.43f, A, B));
}

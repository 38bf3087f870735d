// A caller's loads and sums are packed and rounded as before. A new version does not seem to write
// `errno`, which would end the life of a loaded `float`. And a loop that LLVM will delete stays for it
// to delete, so that the code on both sides is packed together.
//
// REQUIRES: avx2
// DEFINE: %{flags} = %force -march=x86-64-v3 -ffp-contract=fast -fno-strict-aliasing
// RUN: %same %s %{flags} -Rpass=ferrite | FileCheck %s --implicit-check-not="loop vectorized"
// RUN: %same %s %{flags} -O2

#include "check.h"

static NOINLINE void row(int i, int m, float (*restrict y)[3], const float (*x)[3]) {
  float v[] = {0.91f, 0.3f, 0.3f}, w[] = {x[i][0], x[i][1], x[i][2]}, u[] = {0.37f, 0.3f, 0.91f};
  // CHECK: :[[@LINE+1]]:{{.*}} optimized
  for (int k = 0; k < m; k++) {
    for (int c = 0; c < 3; c++) v[c] = 0.13f * u[c] - w[c];
    for (int c = 0; c < 3; c++) v[c] = (x[i][c] * u[c] + u[c]) * v[(c + 1) % 3] + w[c];
  }
  for (int c = 0; c < 3; c++) y[i][c] = v[c] + w[c];
}

NOINLINE void around(float s, float (*restrict y)[3], const float (*x)[3]) {
  y[4][0] += (y[0][0] * y[1][0] + y[0][0]) * s + s;
  y[4][1] += y[0][1] * x[0][1] - y[0][1];
  y[4][2] += x[0][2] * x[0][2] - x[0][2];
  row(0, 1, y, x), row(1, 1, y, x);
  y[5][0] += x[0][0] * 0.3f + y[0][0] * s;
  y[5][1] += y[0][1] * y[1][1] - x[0][1];
  y[5][2] += 0.13f * y[0][2] + x[0][2];
}

static NOINLINE void repeats(int i, double (*restrict y)[8], const double (*x)[8]) {
  double v[8], w[] = {0.7, x[i][1], x[i][2], 0.37, x[i][4], x[i][5], 0.91, x[i][7]};
  double u[] = {0.1, 0.1, 0.37, 0.91, 0.59, 0.37, 0.59, 0.1};
  for (int k = 0; k < 1 + (i & 1); k++) {
    for (int c = 0; c < 8; c++) v[c] = (u[c] * x[i][c] + x[i][c]) * x[i][c] + x[i][c];
    for (int c = 0; c < 8; c++) v[c] = v[c] * v[(c + 1) % 8] - v[(c + 1) % 8];
  }
  for (int c = 0; c < 8; c++) y[i][c] = v[c] + (w[c] * u[c] + v[c]);
}

int main(void) {
  static float x[96][3], y[96][3];
  static double a[16][8], b[16][8];
  for (int i = 0; i < 288; i++) x[i / 3][i % 3] = 1.0f / (i + 3), y[i / 3][i % 3] = 7.0f / (i + 9);
  for (int i = 0; i < 128; i++) a[i / 8][i % 8] = 9.0 / (i + 7);
  for (int i = 0; i < 96; i += 6) around(0.43f + i, y + i, x + i);
  for (int i = 0; i < 16; i++) repeats(i, b, a);
  show("y", y, sizeof y), show("b", b, sizeof b);
}

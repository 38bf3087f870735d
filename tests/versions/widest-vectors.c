// A baseline build gets AVX-512 versions of a nest with a call, which fuses nothing, and of one that gains only
// with cheap masks. With AVX-512 refused, the second gets none.
//
// REQUIRES: avx512f
// RUN: %same %s %trace -O2 -march=x86-64 | FileCheck %s
// RUN: %same %s %trace -O2 -march=x86-64 -mno-avx512f | FileCheck %s --check-prefix=NARROW --implicit-check-not=AVX-512
//
// CHECK: layer:{{.*}}: optimized version ran; version {{[0-9]}}, for AVX-512
// CHECK: paths:{{.*}}: optimized version ran; version {{[0-9]}}, for AVX-512
// NARROW: layer:{{.*}}: optimized version ran; version {{[0-9]}}, for AVX2

#include "check.h"
#include <math.h>

enum { N = 150 };

NOINLINE void layer(int n, double out[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      out[i][j] = tanh(sum) * a[i][j] + b[i][j];
    }
}

NOINLINE void paths(int n, int d[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
}

__attribute__((optnone)) int main(void) {
  static double out[N][N], a[N][N], b[N][N];
  static int d[N][N];
  fill(a[0], N * N), fill(b[0], N * N);
  for (int i = 0; i < N * N; i++) d[i / N][i % N] = next_number() + 1001;
  layer(N, out, a, b), paths(N, d);
  show("out", out, sizeof out), show("d", d, sizeof d);
}

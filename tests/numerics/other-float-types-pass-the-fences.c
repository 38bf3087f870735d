// LLVM makes vectors of these types in new code too. And a call that asks to be inlined stays valid in a
// version for AVX-512.
//
// REQUIRES: x86_64
// RUN: %same %s %trace -march=x86-64 -DOTHER="long double" | FileCheck %s --implicit-check-not="internal error"
// RUN: %same %s %trace -march=x86-64 -DOTHER=__float128 | FileCheck %s --implicit-check-not="internal error"
// RUN: %same %s %trace -march=x86-64 -DOTHER=_Float16 | FileCheck %s --implicit-check-not="internal error"
//
// CHECK: scaled:{{.*}}: optimized version ran
// CHECK: squashed:{{.*}}: optimized version ran

#include "check.h"
#include <math.h>

enum { N = 100 };

NOINLINE void scaled(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = (OTHER)sum * (OTHER)0.1L + (OTHER)a[i][j];
    }
}

NOINLINE __attribute__((flatten)) void squashed(int n, float c[n][n], float a[n][n], float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = tanhf(sum);
    }
}

__attribute__((optnone)) int main(void) {
  static float a[N][N], b[N][N], c[N][N];
  fill(a[0], N * N), fill(b[0], N * N);
  scaled(N, c, a, b), show("scaled", c, sizeof c);
  squashed(N, c, a, b), show("squashed", c, sizeof c);
}

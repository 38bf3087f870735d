// A packed panel has as many lanes as its tile has rows, such as six. The rest of their register
// computes no 0/0, and converts nothing that is left over.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force | FileCheck %s
// RUN: %same %s %trace %force -march=x86-64 | FileCheck %s

#include "check.h"
#include <fenv.h>

enum { N = 48, M = 5 };

NOINLINE void by_step(int n, int m, double c[restrict][N], double a[][M]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) c[k][i] += a[k][j] / j;
}

NOINLINE void quotients(int n, int m, double c[restrict][N], double a[][M], double b[][M]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) c[k][i] += a[k][j] / b[k][j];
}

static double a[N][M], b[N][M], c[N][N];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * M; i++) a[i / M][i % M] = 1 + i, b[i / M][i % M] = 3;
  // CHECK: quotients{{.*}}: optimized version ran
  // CHECK-NEXT: invalid 0
  quotients(N, M, c, a, b);
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
  show("c", c, sizeof c);
  // CHECK: by_step{{.*}}: optimized version ran
  // CHECK-NEXT: invalid 0
  by_step(N, M, c, a);
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
  show("c", c, sizeof c);
}

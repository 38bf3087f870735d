// LLVM's own vectorizers add no lanes that compute 0/0: at the end of a loop that is known to be
// short, or in the half of a register that two floats leave.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force | FileCheck %s
// RUN: %same %s %trace %force -march=x86-64 | FileCheck %s

#include "check.h"
#include <fenv.h>

enum { N = 400 };

NOINLINE void few_columns(int n, unsigned m, float c[restrict][16], float a[][16], float b[][16]) {
  for (unsigned j = 0; j < (m & 7) + 6; j++)
    for (int i = 0; i < n; i++) c[i][j] = a[i][j] / b[i][j];
}

NOINLINE void pairs(int n, float c[restrict][16], float a[][16], float b[][16]) {
  for (int j = 0; j < 2; j++)
    for (int i = 0; i < n; i++) c[i][j] = a[i][j] / b[i][j];
}

static float a[N][16], b[N][16], c[N][16];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * 16; i++) a[i / 16][i % 16] = 1 + i, b[i / 16][i % 16] = 3;
  // CHECK: few_columns{{.*}}: optimized version ran
  // CHECK-NEXT: invalid 0
  few_columns(N, 5, c, a, b);
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
  // CHECK-NEXT: pairs{{.*}}: optimized version ran
  // CHECK-NEXT: invalid 0
  pairs(N, c, a, b);
  fprintf(stderr, "invalid %d\n", fetestexcept(FE_INVALID));
  show("c", c, sizeof c);
}

// The stores of a body share what they have in common. A split saves it, and does not compute it again.
//
// RUN: %same %s %trace -fno-math-errno | FileCheck %s
// RUN: %same %s %force -fno-math-errno -march=native
// RUN: %ferrite -O3 -fno-math-errno -mllvm -ferrite-dump %disable=dispatch,versions \
// RUN:   -I %S/../support -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SAVED

#define ELEMENT float
#include "Inputs/arrays.h"
#include <math.h>

// The sum is in order, so only the rest can run in vectors.
// SAVED-LABEL: in residual
// SAVED: buffer[{{.*}}] = {{.*}}sqrt
// SAVED-NOT: sqrt
// SAVED: = fmuladd(buffer[
// SAVED-NOT: sqrt
// SAVED-LABEL: in overwritten
NOINLINE float residual(int n, float next[n][n], float u[n][n]) {
  float norm = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: scalars expanded, loops split
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      float miss = sqrtf(fabsf(u[i - 1][j] + u[i + 1][j])) / (2 + u[i][j - 1] * u[i][j + 1]);
      norm += miss * miss;
      next[i][j] = u[i][j] + miss;
    }
  return norm;
}

// A store between two loads of one element keeps them apart.
NOINLINE void overwritten(int n, float a[n][n], float b[n][n], int shift) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized:
  for (int j = 0; j < n; j++)
    for (int i = shift; i < n; i++) {
      a[i - shift][j] = a[i][j] / 3;
      b[i][j] = a[i][j] / 3;
    }
}

int main(void) {
  // CHECK: ferrite: residual:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: overwritten:{{[0-9]+}}: optimized version ran
  for (int n = 199; n >= 0; n -= n > 3 ? 49 : 1) {
    COMPARE(printf("%a\n", residual(n, A, B)));
    COMPARE(overwritten(n, A, B, opaque(n % 2)));
  }
}

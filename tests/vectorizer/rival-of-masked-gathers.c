// LLVM's vector loop runs both arms with masked gathers and scatters. With many of those, Ferrite's is faster.
//
// REQUIRES: avx512f
// RUN: %same %s %trace -march=x86-64-v4 -mtune=znver4 -mprefer-vector-width=512 | FileCheck %s

#include "../loops/Inputs/arrays.h"

#define EACH(what) what(0) what(1) what(2) what(3) what(4) what(5) what(6) what(7) what(8)
#define BOUNCE(k) to[i][18 - k] = from[i][9 + k];
#define ADD(k) mass += from[i][k];
#define RELAX(k) to[i][k] = 0.7 * from[i][k] + (k + 1) * share * (1 + share * (k - from[i][k] * share));

NOINLINE void relax(int n, double to[restrict][20], const double from[restrict][20]) {
  // CHECK: :[[#RELAX:@LINE+2]]:{{.*}} loop vectorized:
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) {
    if (from[i][19] > 0.4) {
      EACH(BOUNCE)
      continue;
    }
    double mass = 20;
    EACH(ADD)
    double share = 1 / mass;
    EACH(RELAX)
  }
}

NOINLINE void pick(int n, double *restrict to, const double from[restrict][20], const int *restrict is_on) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (is_on[i]) to[i] = 1 / (2 + from[i][3] * from[i][3]);
}

// LLVM leaves this one scalar, and that makes the same accesses more cheaply than lanes would.
void divide(int n, float to[restrict][4], const float from[restrict][4], const float *restrict key, float c) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (key[i] < c) {
      for (int k = 0; k < 3; k++) to[i][k] = from[i][k] * c + 1;
    } else {
      for (int k = 1; k < 4; k++) to[i][k] = from[i][k] / (c + from[i][0]);
    }
}

int main(void) {
  // CHECK: ferrite: relax:[[#RELAX]]: optimized version ran
  COMPARE(relax(opaque(1003), A, B));
  COMPARE(pick(opaque(1003), A, B, C));
}

// LLVM fuses a multiply-add of three constants, even for a target that cannot. So the first step of `starts`
// may be rounded otherwise than the rest. `loaded` has no such step.
//
// REQUIRES: x86_64
// RUN: %same %s %force %trace -march=x86-64 -Rpass-missed=ferrite | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

#define STEPS                                                                                      \
  for (int k = 0; k < m; k++)                                                                      \
    for (int c = 0; c < 2; c++) v[c] = w[c] * x[i][c] + v[(c + 1) % 2];                            \
  for (int c = 0; c < 2; c++) y[i][c] = v[c] * w[c] + u[c]

NOINLINE void starts(int n, int m, float (*restrict y)[2], const float (*x)[2]) {
  // CHECK: :[[@LINE+1]]:{{.*}} LLVM rounds a multiply-add in more than one way
  for (int i = 0; i < n; i++) {
    float v[] = {0.91f, 0.13f}, w[] = {0.7f, 0.59f}, u[] = {0.7f, 0.13f};
    STEPS;
  }
}

NOINLINE void loaded(int n, int m, float (*restrict y)[2], const float (*x)[2]) {
  for (int i = 0; i < n; i++) {
    float v[] = {x[i][0], x[i][1]}, w[] = {0.7f, 0.59f}, u[] = {0.7f, 0.13f};
    STEPS;
  }
}

int main(void) {
  for (int m = 0; m < 3; m++) COMPARE(starts(203, m, A, B));
  // CHECK: ferrite: loaded:{{[0-9]+}}: optimized version ran
  for (int m = 0; m < 3; m++) COMPARE(loaded(203, m, A, B));
}

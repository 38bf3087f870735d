// `rows` folds for no steps, in a pass that drops debug records. The inlined guard of `product` would change
// how the SLP vectorizer packs its caller's sums, one of which is rounded in two ways.
//
// REQUIRES: avx2
// RUN: %same %s %force -march=x86-64-v3 -ffp-contract=fast -Rpass-missed=ferrite | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

static void rows(int n, int m, float *restrict to, const float *b, float v) {
  // CHECK: :[[@LINE+1]]:{{.*}} LLVM rounds a multiply-add in more than one way
  for (int i = 0; i < n; i++) {
    float s = 1.7f, t = 0.37f;
    for (int j = 0; j < m; j++) s = s * 0.3f + (0.17f + t), t = (b[j] * b[j] + 0.21f) + t * 0.1f;
    to[2 * i] = 1.7f - 1.7f * s, to[2 * i + 1] = v * t + 0.37f;
  }
}

NOINLINE void two_rows(int m, float *restrict to, const float *b, float v) { rows(2, m, to, b, v); }

static void product(int n, int m, float *restrict o, const float *a, const float *b, float u) {
  // CHECK: :[[@LINE+1]]:{{.*}} LLVM rounds a multiply-add in more than one way
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float s = u;
      for (int k = 0; k < m; k++) s += 0.74f * a[i * m + k] * b[k * n + j];
      o[i * n + j] = s * u + 1.7f * o[i * n + j];
    }
}

NOINLINE void around(float *restrict o, float *restrict p, const float *a, const float *b, float u,
                     float v) {
  p[0] += 0.37f * a[0] + o[0], p[1] += v + u;
  product(2, 3, o, a, b, v);
  p[0] += v - o[0] * a[0], p[1] += u * a[1], p[2] += o[2] * v + o[2], p[3] += a[3] - o[3] * o[3];
}

int main(void) {
  for (int m = 0; m < 3; m++) COMPARE(two_rows(m, A, B, 1.37f));
  for (int at = 0; at < 20; at++) {
    float *a = A, *b = B;
    COMPARE(around(a + 8 * at, a + 8 * at + 4, b + at, b + 50, 0.73f, 1.37f));
  }
}

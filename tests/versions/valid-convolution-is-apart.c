// The bytes of an output whose rows have `h - k + 1` elements are checked exactly, so it may lie right
// beside the input. One element closer, the original runs.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

NOINLINE void convolve(int h, int k, int filters, const float *x, const float *w, float *y) {
  int o = h - k + 1;
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int f = 0; f < filters; f++)
    for (int r = 0; r < o; r++)
      for (int s = 0; s < o; s++) {
        float sum = 0;
        for (int p = 0; p < k; p++)
          for (int q = 0; q < k; q++) sum += x[(r + p) * h + s + q] * w[(f * k + p) * k + q];
        y[(f * o + r) * o + s] = sum;
      }
}

int main(void) {
  enum { H = 68, K = 5, FILTERS = 16, IN = H * H, OUT = FILTERS * (H - K + 1) * (H - K + 1) };
  static float all[IN + OUT], w[FILTERS * K * K];
  fill(w, FILTERS * K * K);
  // CHECK-COUNT-2: convolve:{{[0-9]+}}: optimized version ran
  // CHECK-COUNT-2: convolve:{{[0-9]+}}: original ran; failed check: overlap
  for (int closer = 0; closer < opaque(2); closer++)
    for (int is_first = 0; is_first < opaque(2); is_first++) {
      fill(all, IN + OUT);
      float *x = is_first ? all : all + OUT - closer, *y = is_first ? all + IN - closer : all;
      convolve(opaque(H), opaque(K), opaque(FILTERS), x, w, y);
      show("all", all, sizeof all);
    }
}

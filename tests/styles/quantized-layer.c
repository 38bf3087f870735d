// Bytes widen into a sum that starts from a bias, and is then scaled and clamped to a byte.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

NOINLINE void layer(int n, int m, int p, uint8_t *y, const uint8_t *x, const int8_t *weights,
                    const int32_t *bias, int zero, float scale) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int32_t sum = bias[j];
      for (int k = 0; k < p; k++) sum += (x[i * p + k] - zero) * weights[k * m + j];
      int value = (int)(sum * scale) + 128;
      if (value < 0) value = 0;
      if (value > 255) value = 255;
      y[i * m + j] = value;
    }
}

enum { N = 67, M = 83, P = 101 };

int main(void) {
  uint8_t *x = allocate_fenced(N * P, FENCE_AFTER), *y = allocate_fenced(N * M, FENCE_AFTER);
  int8_t *weights = allocate_fenced(P * M, FENCE_AFTER);
  int32_t *bias = allocate_fenced(M * sizeof *bias, FENCE_AFTER);
  fill(x, N * P);
  fill(weights, P * M);
  fill(bias, M);
  // At this scale, results reach both ends of the range and all that lies between.
  // CHECK: ferrite: {{.*}}layer{{.*}}: optimized version ran
  layer(N, M, P, y, x, weights, bias, 120, 0.002f);
  show("apart", y, N * M);
  // CHECK-NEXT: original ran; failed check: overlap
  layer(N, M, P, x, x, weights, bias, 120, 0.002f);
  show("in place", x, N * P);
}

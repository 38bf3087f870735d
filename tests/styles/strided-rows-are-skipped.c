// A padding test with a run-time stride may skip a whole inner loop. A test of data there keeps that
// loop out of the model.
//
// RUN: %same %s %force %trace | FileCheck %s

#include "check.h"

#define CONVOLVE(skips_row)                                                                        \
  for (int y = 0; y < oh; y++)                                                                     \
    for (int x = 0; x < ow; x++) {                                                                 \
      float sum = 1;                                                                               \
      for (int ky = 0; ky < size; ky++) {                                                          \
        int iy = y * stride + ky - pad;                                                            \
        if (iy < 0 || iy >= h || (skips_row)) continue;                                            \
        for (int kx = 0; kx < size; kx++) {                                                        \
          int ix = x * stride + kx - pad;                                                          \
          if ((unsigned)ix < (unsigned)w) sum += in[iy * w + ix] * weights[ky * size + kx];        \
        }                                                                                          \
        sum *= 0.5f;                                                                               \
      }                                                                                            \
      out[y * ow + x] = sum;                                                                       \
    }

#define PARAMETERS int h, int w, int size, int stride, int pad, float *out, float *in, float *weights

enum { oh = 17, ow = 43 };

NOINLINE void on_counters(PARAMETERS) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  CONVOLVE(0)
}

NOINLINE void on_data(PARAMETERS) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: regenerated in the same order
  CONVOLVE(sum < 0.5f)
}

__attribute__((optnone)) int main(void) {
  static float out[oh * ow], weights[25];
  int h = 31, w = 85;
  fill(weights, 25);
  // CHECK-COUNT-2: ferrite: on_counters{{.*}}: optimized version ran
  for (int side = FENCE_BEFORE; side <= FENCE_AFTER; side++) {
    float *in = allocate_fenced(h * w * sizeof *in, side);
    fill(in, h * w);
    for (int stride = 1; stride <= 3; stride++)
      for (int pad = -2; pad <= 6; pad += 2)
        for (int size = 0; size <= 5; size++) {
          on_counters(h, w, size, stride, pad, out, in, weights), show("out", out, sizeof out);
          on_data(h, w, size, stride, pad, out, in, weights), show("out", out, sizeof out);
        }
  }
}

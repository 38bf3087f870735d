// A convolution reads nothing where its padding tests fail.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

NOINLINE void convolve(int channels, int h, int w, int size, float *out, const float *in,
                       const float *weights) {
  int pad = size / 2;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int oc = 0; oc < channels; oc++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float sum = 0;
        for (int ic = 0; ic < channels; ic++)
          for (int ky = 0; ky < size; ky++)
            for (int kx = 0; kx < size; kx++) {
              int iy = y + ky - pad, ix = x + kx - pad;
              if (iy >= 0 && iy < h && ix >= 0 && ix < w)
                sum += in[(ic * h + iy) * w + ix] *
                       weights[((oc * channels + ic) * size + ky) * size + kx];
            }
        out[(oc * h + y) * w + x] = sum;
      }
}

static float *new_array(size_t count, enum fence side) {
  float *array = allocate_fenced(count * sizeof *array, side);
  fill(array, count);
  return array;
}

static void compare(int size, enum fence side, int in_place) {
  int channels = 13, h = 29, w = 53, count = channels * h * w;
  float *in = new_array(count, side), *out = in_place ? in : new_array(count, side);
  convolve(channels, h, w, size, out, in, new_array(channels * channels * size * size, side));
  show("out", out, count * sizeof *out);
}

int main(void) {
  // CHECK-COUNT-3: ferrite: convolve:{{[0-9]+}}: optimized version ran
  compare(3, FENCE_BEFORE, 0);
  compare(3, FENCE_AFTER, 0);
  compare(4, FENCE_AFTER, 0);
  // CHECK-NEXT: original ran; failed check: overlap
  compare(3, FENCE_AFTER, 1);
}

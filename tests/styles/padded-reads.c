// A read that is zero outside of the image touches no memory there.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

NOINLINE void convolve(int h, int w, int size, float *out, const float *in, const float *taps) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int ky = 0; ky < size; ky++)
        for (int kx = 0; kx < size; kx++) {
          int iy = y + ky - size / 2, ix = x + kx - size / 2;
          float value = iy >= 0 && iy < h && ix >= 0 && ix < w ? in[iy * w + ix] : 0;
          sum += value * taps[ky * size + kx];
        }
      out[y * w + x] = sum;
    }
}

static float *new_array(size_t count, enum fence side) {
  float *array = allocate_fenced(count * sizeof *array, side);
  fill(array, count);
  return array;
}

static void compare(enum fence side, int in_place) {
  int h = 131, w = 203, size = 5;
  float *in = new_array(h * w, side), *out = in_place ? in : new_array(h * w, side);
  convolve(h, w, size, out, in, new_array(size * size, side));
  show("out", out, h * w * sizeof *out);
}

int main(void) {
  // CHECK-COUNT-2: ferrite: {{.*}}convolve{{.*}}: optimized version ran
  compare(FENCE_BEFORE, 0);
  compare(FENCE_AFTER, 0);
  // CHECK-NEXT: original ran; failed check: overlap
  compare(FENCE_AFTER, 1);
}

// A filter that repeats the image's edges reads nothing beyond them.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

NOINLINE void filter(int h, int w, int radius, float *out, const float *in, const float *weights) {
  int size = 2 * radius + 1;
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
          sum += in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)] *
                 weights[(dy + radius) * size + dx + radius];
      out[y * w + x] = sum;
    }
}

static float *new_array(size_t count, enum fence side) {
  float *array = allocate_fenced(count * sizeof *array, side);
  fill(array, count);
  return array;
}

static void compare(int h, int w, int radius, enum fence side, int in_place) {
  int size = 2 * radius + 1;
  float *in = new_array(h * w, side), *out = in_place ? in : new_array(h * w, side);
  filter(h, w, radius, out, in, new_array(size * size, side));
  show("out", out, h * w * sizeof *out);
}

int main(void) {
  // CHECK-COUNT-2: ferrite: filter:{{[0-9]+}}: optimized version ran
  compare(101, 131, 3, FENCE_BEFORE, 0);
  compare(101, 131, 3, FENCE_AFTER, 0);
  // CHECK-NEXT: original ran; failed check: overlap
  compare(101, 131, 3, FENCE_AFTER, 1);
  // The window is wider than the image, so that both edges are repeated at once.
  compare(37, 35, 20, FENCE_AFTER, 0);
}

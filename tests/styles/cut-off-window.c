// A window whose bounds stop at the edges of the image reads nothing beyond them.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

NOINLINE void box(int h, int w, int radius, float *out, const float *in) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int v = MAX(y - radius, 0); v <= MIN(y + radius, h - 1); v++)
        for (int u = MAX(x - radius, 0); u <= MIN(x + radius, w - 1); u++) sum += in[v * w + u];
      out[y * w + x] = sum;
    }
}

static float *new_array(size_t count, enum fence side) {
  float *array = allocate_fenced(count * sizeof *array, side);
  fill(array, count);
  return array;
}

static void compare(enum fence side, int in_place) {
  int h = 131, w = 203;
  float *in = new_array(h * w, side), *out = in_place ? in : new_array(h * w, side);
  box(h, w, 3, out, in);
  show("out", out, h * w * sizeof *out);
}

int main(void) {
  // CHECK-COUNT-2: ferrite: {{.*}}box{{.*}}: optimized version ran
  compare(FENCE_BEFORE, 0);
  compare(FENCE_AFTER, 0);
  // CHECK-NEXT: original ran; failed check: overlap
  compare(FENCE_AFTER, 1);
}

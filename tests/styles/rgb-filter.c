// A filter over interleaved channels touches no byte beyond the first pixel or the last.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

NOINLINE void filter(int h, int w, int size, uint8_t *out, const uint8_t *in, const uint8_t *taps) {
  // CHECK: remark: loop {{nest optimized|vectorized}}:
  for (int y = 0; y <= h - size; y++)
    for (int x = 0; x <= w - size; x++) {
      int red = 0, green = 0, blue = 0;
      for (int v = 0; v < size; v++)
        for (int u = 0; u < size; u++) {
          const uint8_t *pixel = &in[((y + v) * w + x + u) * 3];
          red += pixel[0] * taps[v * size + u];
          green += pixel[1] * taps[v * size + u];
          blue += pixel[2] * taps[v * size + u];
        }
      out[(y * w + x) * 3] = red >> 12;
      out[(y * w + x) * 3 + 1] = green >> 12;
      out[(y * w + x) * 3 + 2] = blue >> 12;
    }
}

static uint8_t *new_array(size_t count, enum fence side) {
  uint8_t *array = allocate_fenced(count * sizeof *array, side);
  fill(array, count);
  return array;
}

static void compare(enum fence side, int in_place) {
  int h = 131, w = 203, size = 5, count = h * w * 3;
  uint8_t *in = new_array(count, side), *out = in_place ? in : new_array(count, side);
  filter(h, w, size, out, in, new_array(size * size, side));
  show("out", out, count);
}

int main(void) {
  // CHECK-COUNT-2: ferrite: {{.*}}filter{{.*}}: optimized version ran
  compare(FENCE_BEFORE, 0);
  compare(FENCE_AFTER, 0);
  // CHECK: original ran; failed check: overlap
  compare(FENCE_AFTER, 1);
}

// Batched products with a causal test, as in attention scores.
#include "driver.h"

KERNEL void scores(float *out, const float *q, const float *k, int heads, int length, int width,
                   float scale) {
  for (int h = 0; h < heads; h++)
    for (int t = 0; t < length; t++) {
      const float *query = q + (h * length + t) * width;
      for (int s = 0; s <= t; s++) {
        const float *key = k + (h * length + s) * width;
        float dot = 0;
        for (int d = 0; d < width; d++)
          dot += query[d] * key[d];
        out[(h * length + t) * length + s] = dot * scale;
      }
    }
}

void benchmark(void) {
  int heads = opaque(12), length = SIZE(400), width = SIZE(64);
  float *q = new_input(F32, heads * length, width), *k = new_input(F32, heads * length, width);
  float *out = new_output(F32, heads * length, length);
  TIME(scores(out, q, k, heads, length, width, 0.125f));
}

// Element-wise work on rows, in the order of memory.
#include "driver.h"

typedef struct {
  int width, height, stride;
  float *pixels;
} Plane;

KERNEL void blend(const Plane *a, const Plane *b, Plane *out, float weight) {
  for (int y = 0; y < out->height; y++)
    for (int x = 0; x < out->width; x++)
      out->pixels[y * out->stride + x] =
          weight * a->pixels[y * a->stride + x] + (1 - weight) * b->pixels[y * b->stride + x];
}

void benchmark(void) {
  int w = SIZE(1920), h = SIZE(1080);
  Plane a = {w, h, w, new_input(F32, h, w)}, b = {w, h, w, new_input(F32, h, w)};
  Plane out = {w, h, w, new_output(F32, h, w)};
  TIME(blend(&a, &b, &out, 0.3f));
}

// A filter on a byte image that repeats its edges.
#include "driver.h"

typedef struct {
  int width, height;
  unsigned char *pixels;
} Image;

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

KERNEL void filter(const Image *src, Image *dst, const float *kernel, int radius) {
  int size = 2 * radius + 1;
  for (int y = 0; y < src->height; y++)
    for (int x = 0; x < src->width; x++) {
      float sum = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
          int sy = clamp(y + dy, 0, src->height - 1), sx = clamp(x + dx, 0, src->width - 1);
          sum += src->pixels[sy * src->width + sx] * kernel[(dy + radius) * size + dx + radius];
        }
      dst->pixels[y * dst->width + x] = clamp((int)sum, 0, 255);
    }
}

void benchmark(void) {
  int w = SIZE(1280), h = SIZE(720);
  Image src = {w, h, new_input(I8, h, w)}, dst = {w, h, new_output(I8, h, w)};
  float *kernel = new_input(F32, 7, 7);
  TIME(filter(&src, &dst, kernel, opaque(3)));
}

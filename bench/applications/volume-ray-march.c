// An image of a scanned volume of bytes, composited front to back along one ray for each pixel.
#include "driver.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  float r, g, b, a;
} Color;

typedef struct {
  int side;
  uint8_t *voxels;
  Color palette[256];
} Volume;

static float lerp(float a, float b, float t) { return a + t * (b - a); }

// Trilinear, and empty outside the volume.
static float density_at(const Volume *v, float x, float y, float z) {
  int n = v->side;
  if (x < 0 || y < 0 || z < 0 || x >= n - 1 || y >= n - 1 || z >= n - 1)
    return 0;
  int i = (int)x, j = (int)y, k = (int)z;
  float s = x - i, t = y - j, u = z - k;
  const uint8_t *near = &v->voxels[(k * n + j) * n + i], *far = near + n * n;
  float front = lerp(lerp(near[0], near[1], s), lerp(near[n], near[n + 1], s), t);
  float back = lerp(lerp(far[0], far[1], s), lerp(far[n], far[n + 1], s), t);
  return lerp(front, back, u);
}

static uint8_t to_byte(float light) { return light >= 1 ? 255 : (uint8_t)(255 * sqrtf(light)); }

KERNEL void render(const Volume *volume, int width, int height, uint8_t *rgba) {
  float side = volume->side, center = 0.5f * side, distance = 1.5f * side;
  for (int row = 0; row < height; row++) {
    for (int column = 0; column < width; column++) {
      float dx = 0.55f * ((column + 0.5f) / width - 0.5f);
      float dy = 0.55f * ((row + 0.5f) / height - 0.5f);
      float dz = 1 / sqrtf(dx * dx + dy * dy + 1);
      dx *= dz;
      dy *= dz;
      Color sum = {0, 0, 0, 0};
      for (float t = distance / dz; t < (distance + side) / dz; t += 1) {
        float density = density_at(volume, center + t * dx, center + t * dy, t * dz - distance);
        Color sample = volume->palette[(int)density];
        if (sample.a == 0)
          continue;
        float weight = (1 - sum.a) * sample.a;
        sum.r += weight * sample.r;
        sum.g += weight * sample.g;
        sum.b += weight * sample.b;
        sum.a += weight;
        if (sum.a > 0.98f)
          break;
      }
      uint8_t *pixel = &rgba[4 * (row * width + column)];
      pixel[0] = to_byte(sum.r);
      pixel[1] = to_byte(sum.g);
      pixel[2] = to_byte(sum.b);
      pixel[3] = (uint8_t)(255 * sum.a);
    }
  }
}

void benchmark(void) {
  static Volume volume;
  int n = volume.side = opaque(64), width = SIZE(240), height = SIZE(180);
  volume.voxels = malloc(n * n * n);
  // A lumpy ball that is densest in the middle.
  for (int v = 0; v < n * n * n; v++) {
    double x = 2.0 * (v % n) / n - 1, y = 2.0 * (v / n % n) / n - 1, z = 2.0 * (v / n / n) / n - 1;
    double lumps = 0.8 + 0.2 * sin(9 * x) * sin(7 * y + 1) * cos(8 * z);
    volume.voxels[v] = (uint8_t)(255 * lumps * exp(-2 * (x * x + y * y + z * z)));
  }
  for (int d = 40; d < 256; d++)
    volume.palette[d] = d < 130 ? (Color){0.8f, d / 300.0f, 0.2f, d / 3000.0f}
                                : (Color){0.9f, 0.9f, d / 255.0f, d / 600.0f};
  uint8_t *rgba = new_output(I8, height, 4 * width);
  TIME(render(&volume, width, height, rgba));
}

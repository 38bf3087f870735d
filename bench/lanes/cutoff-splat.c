// Charges spread on a grid inside a radius: float counters, a bumped pointer, and sqrtf under a test.
#include "driver.h"

#include <math.h>

typedef struct { float x, y, z, charge; } Source;
typedef struct { float *cell; int side; } Grid;

KERNEL void spread(const Grid *grid, const Source *src, int count, int reach, float h) {
  float limit = reach * h * reach * h, inverse = 1 / limit;
  int side = grid->side;
  for (int s = 0; s < count; s++) {
    int x0 = (int)(src[s].x / h) - reach, y0 = (int)(src[s].y / h) - reach;
    int z0 = (int)(src[s].z / h) - reach, span = 2 * reach + 2;
    float q = src[s].charge, left = x0 * h - src[s].x, near = y0 * h - src[s].y, dz = z0 * h - src[s].z;
#ifdef BY_HAND  // Run the float counter once into a table; then masked lanes. d2 < 0 cannot occur.
    float offset[span], walk = left;
    for (int x = 0; x < span; x++, walk += h) offset[x] = walk;
#endif
    for (int z = z0; z < z0 + span; z++, dz += h) {
      float dy = near;
      for (int y = y0; y < y0 + span; y++, dy += h) {
        float outer = dy * dy + dz * dz;
        if (outer >= limit) continue;
        float *cell = grid->cell + (z * side + y) * side + x0;
#ifndef BY_HAND
        float dx = left;
        for (int x = 0; x < span; x++, cell++, dx += h) {
          float d2 = dx * dx + outer;
          if (d2 >= limit) continue;
          float fade = 1 - d2 * inverse, add = q / sqrtf(d2) * fade * fade;
          *cell += add;
        }
#else
#pragma clang loop vectorize_width(16) interleave_count(1) vectorize_predicate(enable)
        for (int x = 0; x < span; x++) {
          float d2 = offset[x] * offset[x] + outer;
          if (d2 >= limit) continue;
          float fade = 1 - d2 * inverse, add = q / __builtin_elementwise_sqrt(d2) * fade * fade;
          cell[x] += add;
        }
#endif
      }
    }
  }
}

void benchmark(void) {
  int side = opaque(128), count = SIZE(1200), reach = opaque(24), room = side - 2 * reach - 4;
  float *grid = new_output(F32, side * side, side);
  Source *src = new_input(F32, count, 4);
  for (int s = 0; s < count; s++) {
    src[s].x = (reach + 1 + fabsf(src[s].x) * room) / 2;
    src[s].y = (reach + 1 + fabsf(src[s].y) * room) / 2;
    src[s].z = (reach + 1 + fabsf(src[s].z) * room) / 2;
  }
  TIME(spread(&(Grid){grid, side}, src, count, reach, 0.5f));
}

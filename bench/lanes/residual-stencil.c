// Relaxation with coefficient arrays that also sums its squared residual, so the sweep stays scalar.
#include "driver.h"

#include <math.h>

typedef struct { float *cell; int depth, height, width; } Field;
#define AT(f, c, z, y, x) f->cell[(((c) * f->depth + (z)) * f->height + (y)) * f->width + (x)]
#define INSIDE(i, n) for (int i = 1; i < (n) - 1; i++)

KERNEL float relax(Field *u, Field *next, const Field *k, int steps) {
  int d = u->depth, h = u->height, w = u->width;
  float norm = 0;
  for (int s = 0; s < steps; s++) {
    norm = 0;
    INSIDE(z, d) INSIDE(y, h) {
#ifdef BY_HAND  // Keep each row's residuals, vectorize the row, then add them in the same order.
      float kept[w];
#pragma clang loop vectorize(assume_safety)
#endif
      INSIDE(x, w) {
        float around = AT(k, 0, z, y, x) * (AT(u, 0, z + 1, y, x) + AT(u, 0, z - 1, y, x)) +
                       AT(k, 1, z, y, x) * (AT(u, 0, z, y + 1, x) + AT(u, 0, z, y - 1, x)) +
                       AT(k, 2, z, y, x) * (AT(u, 0, z, y, x + 1) + AT(u, 0, z, y, x - 1));
        float skew = AT(k, 3, z, y, x) * (AT(u, 0, z + 1, y + 1, x) - AT(u, 0, z - 1, y - 1, x)) +
                     AT(k, 4, z, y, x) * (AT(u, 0, z, y + 1, x + 1) - AT(u, 0, z, y - 1, x - 1)) +
                     AT(k, 5, z, y, x) * (AT(u, 0, z + 1, y, x + 1) - AT(u, 0, z - 1, y, x - 1));
        float miss = around + skew - AT(u, 0, z, y, x);
#ifdef BY_HAND
        kept[x] = miss;
#else
        norm += miss * miss;
#endif
        AT(next, 0, z, y, x) = AT(u, 0, z, y, x) + 0.7f * miss;
      }
#ifdef BY_HAND
      INSIDE(x, w) norm += kept[x] * kept[x];
#endif
    }
    INSIDE(z, d) INSIDE(y, h) INSIDE(x, w) AT(u, 0, z, y, x) = AT(next, 0, z, y, x);
  }
  return norm;
}

void benchmark(void) {
  int d = SIZE(64), h = SIZE(64), w = SIZE(130), n = d * h * w;
  Field u = {new_output(F32, 1, n), d, h, w}, next = {new_input(F32, 1, n), d, h, w};
  Field k = {new_input(F32, 6, n), d, h, w};
  for (int i = 0; i < 6 * n; i++) k.cell[i] = (i < 3 * n ? 0.16 : 0) + fabs(k.cell[i]) / 100;
  float *norm = new_output(F32, 1, 1);
  TIME(*norm = relax(&u, &next, &k, opaque(120)));
}

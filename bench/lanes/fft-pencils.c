// FFT along the slow axis of a grid, one pencil at a time through scratch; the bounds double each pass.
#include "driver.h"

#include <math.h>

typedef struct { double re, im; } Complex;
#ifdef BY_HAND  // The same body, with eight neighbouring pencils in the lanes. Needs count % 8 == 0.
enum { LANES = 8 };
typedef double real __attribute__((vector_size(64)));
#define LANE(v, l) v[l]
#else
enum { LANES = 1 };
typedef double real;
#define LANE(v, l) v
#endif
static struct Pair { real re, im; } scratch[2][512];

KERNEL void transform(Complex *grid, const Complex *root, int count, int bits) {
  int n = 1 << bits;
  for (int p = 0; p < count; p += LANES) {
    for (int k = 0; k < n; k++)
      for (int l = 0; l < LANES; l++) {
        LANE(scratch[0][k].re, l) = grid[(long)k * count + p + l].re;
        LANE(scratch[0][k].im, l) = grid[(long)k * count + p + l].im;
      }
    for (int pass = 0; pass < bits; pass++) {
      struct Pair *in = scratch[pass & 1], *out = scratch[~pass & 1];
      int run = 1 << pass, groups = n >> (pass + 1);
      for (int g = 0; g < groups; g++) {
        Complex t = root[g * run];
        for (int e = 0; e < run; e++) {
          struct Pair a = in[g * run + e], b = in[g * run + e + n / 2];
          real dr = a.re - b.re, di = a.im - b.im;
          out[2 * g * run + e] = (struct Pair){a.re + b.re, a.im + b.im};
          out[(2 * g + 1) * run + e] = (struct Pair){t.re * dr - t.im * di, t.re * di + t.im * dr};
        }
      }
    }
    for (int k = 0; k < n; k++)
      for (int l = 0; l < LANES; l++)
        grid[(long)k * count + p + l] =
            (Complex){LANE(scratch[bits & 1][k].re, l), LANE(scratch[bits & 1][k].im, l)};
  }
}

void benchmark(void) {
  int count = 8 * SIZE(1024), bits = opaque(8), n = 1 << bits;
  Complex *grid = new_output(F64, n * count, 2), *root = new_input(F64, n, 2);
  for (int k = 0; k < n; k++) root[k] = (Complex){cos(2 * M_PI * k / n), -sin(2 * M_PI * k / n)};
  TIME(transform(grid, root, count, bits));
}

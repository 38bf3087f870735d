// A table of constants in a struct on the stack, read at a run-time index.
#include "kernel.h"

struct curve {
  unsigned gain, offset, points[256];
};

#define SET(k) c.points[k] = (k) * (k) % 251
#define FOUR(k) SET(k), SET(k + 1), SET(k + 2), SET(k + 3)
#define SIXTEEN(k) FOUR(k), FOUR(k + 4), FOUR(k + 8), FOUR(k + 12)
#define SIXTY_FOUR(k) SIXTEEN(k), SIXTEEN(k + 16), SIXTEEN(k + 32), SIXTEEN(k + 48)

KERNEL void kernel(unsigned *out, const unsigned *in, long count) {
  struct curve c;
  c.gain = 3;
  c.offset = 7;
  SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192);
  for (long i = 0; i < count; i++)
    out[i] = c.points[in[i] & 255] * c.gain + c.offset;
}

// A pixel pipeline that a struct of settings specializes. A history in the same struct, written at a
// run-time index, keeps it all in memory.
#include "kernel.h"

struct stage {
  int is_on, kind, shift, divisor, bias, low, high, mask;
};

struct settings {
  struct stage stages[40];
  unsigned history[16];
};

#define CONFIGURE(k)                                                                               \
  s.stages[k] = (struct stage) { k % 5 == 0, k / 5 % 4, k % 7, 3 + k, 11 * k, k, 60000 - k, 0xffff }
#define APPLY(k) value = apply(&s.stages[k], value)
#define FIVE(DO, k) DO(k), DO((k + 1)), DO((k + 2)), DO((k + 3)), DO((k + 4))
#define TWENTY(DO, k) FIVE(DO, k), FIVE(DO, k + 5), FIVE(DO, k + 10), FIVE(DO, k + 15)

static inline unsigned apply(const struct stage *stage, unsigned value) {
  if (!stage->is_on)
    return value;
  if (stage->kind == 0)
    return (value << stage->shift) + stage->bias;
  if (stage->kind == 1)
    return value / stage->divisor;
  if (stage->kind == 2)
    return value & stage->mask;
  return value < stage->low ? stage->low : value > stage->high ? stage->high : value;
}

KERNEL void kernel(unsigned *out, const unsigned *in, long count) {
  struct settings s;
  TWENTY(CONFIGURE, 0), TWENTY(CONFIGURE, 20);
  for (int k = 0; k < 16; k++)
    s.history[k] = 0;
  for (long i = 0; i < count; i++) {
    unsigned value = in[i];
    TWENTY(APPLY, 0), TWENTY(APPLY, 20);
    out[i] = value + s.history[in[i] >> 8 & 15];
    s.history[i & 15] = value;
  }
}

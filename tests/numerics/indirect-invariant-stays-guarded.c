// All lanes share a conversion of a load that has a remainder in its subscript. LLVM finds that invariant in
// the inner loop, and must not take the conversion out of its test.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace -march=x86-64-v3 -fno-unroll-loops %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>

enum { N = 100, M = 11 };

struct world {
  size_t n;
  const unsigned *restrict steps, *restrict seeds, *restrict table;
  unsigned *restrict out, *restrict last;
};

static unsigned advance(unsigned step, unsigned *state) {
  if (*state > 2) return *state;
  if (!((float)*state > -1 && (float)*state < 0x1p32f)) return step;
  step += (unsigned)(float)*state + step;
  *state = 100 ^ 2 * step;
  return 2 * step;
}

NOINLINE void mix(unsigned u, struct world *w, size_t m) {
  for (size_t i = 0; i < w->n; i++) {
    unsigned state = w->steps[i];
    for (size_t k = 0; k < (w->steps[i] & 7); k++) {
      if (state <= 1) break;
      state = w->seeds[9] - w->table[u % m];
      w->out[i] = state;
      unsigned next = advance(w->table[state % m], &state);
      state += next;
    }
    w->last[i] = state;
  }
}

__attribute__((optnone)) int main(void) {
  static unsigned steps[N], table[M], out[N], last[N];
  fill(steps, N);
  for (int j = 0; j < M; j++) table[j] = 123456789u * j;
  struct world world = {N, steps, table, table, out, last};
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: mix{{.*}}: optimized version ran
  // CHECK: raised: 0
  mix(13, &world, M);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_INEXACT));
  show("out", out, sizeof out), show("last", last, sizeof last);
}

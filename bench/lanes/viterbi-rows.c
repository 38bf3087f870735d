// Three-state alignment table over row pointers: two states need only the row above, the
// third runs along the row; score rows are picked by a symbol.
#include "driver.h"

#include <stdlib.h>

static uint32_t seed = 1;
static inline uint32_t rnd(void) { return (seed = seed * 1664525u + 1013904223u) >> 8; }

enum { FLOOR = -900000000, SYMBOLS = 20 };
struct model { int length, **move, **emit, **gap, *enter; };
static inline int larger(int a, int b) { return a > b ? a : b; }

KERNEL void align(const struct model *m, const uint8_t *text, int letters, int **hit, int **ins, int **del,
                  const int *opening) {
  int n = m->length;
  const int *hh = m->move[0], *ih = m->move[1], *dh = m->move[2], *hd = m->move[3], *dd = m->move[4],
            *hi = m->move[5], *ii = m->move[6], *enter = m->enter;
  for (int r = 1; r <= letters; r++) {
    int *h = hit[r], *in = ins[r], *d = del[r], open = opening[r - 1];
    const int *ph = hit[r - 1], *pi = ins[r - 1], *pd = del[r - 1];
    const int *emit = m->emit[text[r]], *gap = m->gap[text[r]];
    h[0] = in[0] = d[0] = FLOOR;
#ifdef BY_HAND
#pragma clang loop vectorize(assume_safety)
    for (int c = 1; c <= n; c++) {
      int best = larger(larger(ph[c - 1] + hh[c - 1], pi[c - 1] + ih[c - 1]),
                        larger(pd[c - 1] + dh[c - 1], open + enter[c]));
      h[c] = larger(best + emit[c], FLOOR);
    }
#pragma clang loop vectorize(assume_safety)
    for (int c = 1; c <= n; c++) d[c] = larger(h[c - 1] + hd[c - 1], FLOOR);
#pragma clang loop vectorize(assume_safety)
    for (int c = 1; c < n; c++) in[c] = larger(larger(ph[c] + hi[c], pi[c] + ii[c]) + gap[c], FLOOR);
    for (int c = 1, run = FLOOR; c <= n; c++) d[c] = run = larger(run + dd[c - 1], d[c]);
#else
    for (int c = 1; c <= n; c++) {
      int t;
      h[c] = ph[c - 1] + hh[c - 1];
      if ((t = pi[c - 1] + ih[c - 1]) > h[c]) h[c] = t;
      if ((t = pd[c - 1] + dh[c - 1]) > h[c]) h[c] = t;
      if ((t = open + enter[c]) > h[c]) h[c] = t;
      h[c] += emit[c];
      if (h[c] < FLOOR) h[c] = FLOOR;
      d[c] = d[c - 1] + dd[c - 1];
      if ((t = h[c - 1] + hd[c - 1]) > d[c]) d[c] = t;
      if (d[c] < FLOOR) d[c] = FLOOR;
      if (c < n) {
        in[c] = ph[c] + hi[c];
        if ((t = pi[c] + ii[c]) > in[c]) in[c] = t;
        in[c] += gap[c];
        if (in[c] < FLOOR) in[c] = FLOOR;
      }
    }
#endif
  }
}

static int **table(int rows, int columns, int bias) {
  int **t = malloc(rows * sizeof *t);
  t[0] = malloc(sizeof(int) * rows * columns);
  for (int r = 0; r < rows; r++) {
    t[r] = t[0] + r * columns;
    for (int c = 0; c < columns; c++) t[r][c] = (int)(rnd() % 2000) - bias;
  }
  return t;
}

void benchmark(void) {
  int n = SIZE(301), letters = SIZE(400);
  int **t[] = {table(8, n + 1, 2000), table(SYMBOLS, n + 1, 900), table(SYMBOLS, n + 1, 1100),
               table(letters + 1, n + 1, 5000), table(letters + 1, n + 1, 5000),
               table(letters + 1, n + 1, 5000), table(1, letters, 1000)};
  struct model m = {n, t[0], t[1], t[2], t[0][7]};
  for (int c = 0; c <= n; c++) m.move[4][c] -= 20000;  // Long gaps are costly, so they seldom win.
  uint8_t *text = malloc(letters + 1);
  for (int i = 0; i <= letters; i++) text[i] = rnd() % SYMBOLS;
  // Row 0 of each table is an input.
  for (int k = 3; k < 6; k++) use_as_output(I32, t[k][1], sizeof(int) * letters * (n + 1));
  TIME(align(&m, text, letters, t[3], t[4], t[5], t[6][0]));
}

// Smith-Waterman local alignment of two DNA sequences by dynamic programming.
#include "driver.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

KERNEL int align(const char *s, unsigned n, const char *t, unsigned m, int gap, int *h) {
  unsigned w = m + 1;
  int best = 0;
  for (unsigned j = 0; j <= m; j++)
    h[j] = 0;
  for (unsigned i = 1; i <= n; i++) {
    h[i * w] = 0;
    for (unsigned j = 1; j <= m; j++) {
      int score = h[(i - 1) * w + j - 1] + (s[i - 1] == t[j - 1] ? 2 : -1);
      score = MAX(score, h[(i - 1) * w + j] - gap);
      score = MAX(score, h[i * w + j - 1] - gap);
      h[i * w + j] = MAX(score, 0);
      if (score > best)
        best = score;
    }
  }
  return best;
}

static char *random_dna(unsigned length) {
  char *s = new_input(I8, 1, length);
  for (unsigned i = 0; i < length; i++)
    s[i] = "ACGT"[s[i] & 3];
  return s;
}

void benchmark(void) {
  unsigned n = SIZE(5000), m = SIZE(4500);
  char *s = random_dna(n), *t = random_dna(m);
  int *h = new_output(I32, n + 1, m + 1), *best = new_output(I32, 1, 1);
  TIME(*best = align(s, n, t, m, opaque(2), h));
}

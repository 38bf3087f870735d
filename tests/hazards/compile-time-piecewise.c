// Remainders, clamps and many independent guards split the iteration space into exponentially many pieces.
//
// RUN: %same %s
// RUN: %same %s %force

#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static void show(const char *label, const void *data, size_t size) {
  uint64_t h = 14695981039346656037u;
  for (size_t i = 0; i < size; i++)
    h = (h ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", label, (unsigned long long)h);
}

static void fill(unsigned *p, size_t count) {
  for (size_t i = 0; i < count; i++) p[i] = (unsigned)(i * i + i + 1) * 2654435761u >> 5;
}

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
volatile int size = 120, knobs[] = {7, 101, 13, 88, 29, 64};
static unsigned a[128 * 128], b[128 * 128];

NOINLINE void remainders(int n, int p, int q, unsigned *restrict x, unsigned *restrict y) {
  for (int t = 0; t < n / 20; t++)
    for (int i = MAX(t, p % 5); i < n - q % 3; i++)
      for (int j = (i + p) / 7; j < MIN(n, (3 * i + q) / 2); j++) {
        if ((i + 2 * j + t) % 3 == 0) x[j * 128 + i] += y[(i + j) / 2 * 128 + j / 3];
        if ((3 * i - j + p) % 5 == 1) y[j * 128 + i] ^= x[(j + t) / 3 * 128 + (i + q) % 11];
        if ((i + j + q) / 4 % 7 < 3) x[i / 2 * 128 + j] *= 3;
      }
}

NOINLINE void guards(int n, int p, int q, int r, int s, int u, int v, unsigned *x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i != p && j != q && i + j != r) x[j * 128 + i] += 11;
      if (i < s || j > u || i - j == v) x[MIN(MAX(j, p), q) * 128 + i] *= 5;
      if (i != u && j != v && 2 * i != j + s) x[j * 128 + MIN(MAX(i, r), s)] ^= 0x5a5;
    }
}

int main(void) {
  fill(a, 128 * 128), fill(b, 128 * 128);
  for (int k = 0; k < 2; k++) {
    remainders(size, knobs[k], knobs[1 - k], a, b);
    guards(size, knobs[k], knobs[1 - k], knobs[2], knobs[3], knobs[4], knobs[5], a);
    show("a", a, sizeof a), show("b", b, sizeof b);
  }
}

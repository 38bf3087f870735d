// Pointer arguments are sometimes apart, sometimes equal, and sometimes share just one element.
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

enum { N = 120, CELLS = N * N };
volatile long size = N;
volatile long gaps[] = {CELLS, CELLS - 1, N - 1, 1, 0, -1, 1 - N, 1 - CELLS, -CELLS};
static unsigned a[3 * CELLS];

NOINLINE void transpose(long n, unsigned *x, const unsigned *y) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] = y[i * n + j] * 3 + 1;
}

// The corners that meet are visited in the middle of the nest, not at its ends.
NOINLINE void rotate(long n, unsigned *x, const unsigned *y) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      x[(n - 1 - j) * n + i] += y[(n - 1 - i) * n + j] + y[j * n + n - 1 - i];
}

NOINLINE void column_sums(long n, unsigned *sums, const unsigned *y, const unsigned *factor) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) sums[i] += y[j * n + i] * *factor;
}

int main(void) {
  unsigned *x = a + CELLS;
  for (int k = 0; k < 9; k++) {
    unsigned *y = x + gaps[k];
    fill(a, 3 * CELLS), transpose(size, x, y), show("transpose", a, sizeof a);
    fill(a, 3 * CELLS), rotate(size, x, y), show("rotate", a, sizeof a);
    fill(a, 3 * CELLS), column_sums(size, x, y, y + N / 2), show("sums", a, sizeof a);
  }
}

// An 8-bit or 16-bit counter wraps in the middle of a nest, so its subscript is not a straight line.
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

volatile int size = 200, starts[] = {0, 55, 57, 250, 65500};
static unsigned a[256 * 200], b[65536];

NOINLINE void byte_row(int n, uint8_t start, unsigned *x) {
  for (int i = 1; i < n; i++) {
    uint8_t row = start;
    for (int j = 0; j < n; j++, row++) x[row * 200 + i] += x[(uint8_t)(row + 1) * 200 + i - 1];
  }
}

NOINLINE void until_equal(int n, uint8_t from, uint8_t to, unsigned *x) {
  for (int i = 0; i < n; i++)
    for (uint8_t row = from; row != to; row++) x[row * 200 + i] = x[row * 200 + i] * 3 + row;
}

NOINLINE void short_cursor(int n, uint16_t at, unsigned *restrict out, const unsigned *restrict x) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[at++] += x[j * 200 + i];
}

NOINLINE void ring(unsigned long n, unsigned *restrict out, const unsigned *restrict x) {
  for (unsigned long i = 0; i < n; i++)
    for (unsigned long j = 0; j < n; j++) out[(i + j) & 15] = out[(i + j) & 15] * 3 + x[j * 200 + i];
}

int main(void) {
  fill(a, 256 * 200);
  for (int k = 0; k < 5; k++) {
    byte_row(size, starts[k], a), show("row", a, sizeof a);
    until_equal(size, starts[k], starts[k] + size, a), show("equal", a, sizeof a);
    short_cursor(size, starts[k], b, a), ring(size, b, a), show("cursor", b, sizeof b);
  }
}

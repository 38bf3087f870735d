// Unsigned bounds and subscripts wrap around zero or have the top bit set, unlike ideal integers.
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

volatile unsigned size = 160, bases[] = {0, 30, 0x7fffffc0, 0xffffff00, 0xffffffc0};
static unsigned a[160 * 160];

NOINLINE void across_zero(unsigned n, unsigned base, unsigned *x) {
  for (unsigned i = base; i != base + n; i++)
    for (unsigned j = base; j < base + n; j++) x[(j - base) * 160 + (i - base)] += i ^ j;
}

NOINLINE void range_test(unsigned n, unsigned low, unsigned *x) {
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++)
      if (j - low < i) x[j * 160 + i] = x[j * 160 + i] * 3 + 1;
}

NOINLINE void minus_margin(size_t n, size_t length, size_t margin, unsigned *x) {
  for (size_t i = n; i-- > 0;)
    for (size_t j = 0; j < n && j < length - margin; j++) x[j * n + i] ^= (unsigned)(i * 7 + j);
}

int main(void) {
  fill(a, 160 * 160);
  for (int k = 0; k < 5; k++) {
    across_zero(size, bases[k], a), show("across", a, sizeof a);
    range_test(size, bases[k], a), show("range", a, sizeof a);
    minus_margin(size, bases[k], 8, a), show("margin", a, sizeof a);
  }
}

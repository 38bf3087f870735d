// A value used after the nest is set only in a loop that never runs, or runs only for large values of a narrowed bound.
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

volatile long size = 130, codes[] = {5, 100, 200, 255, 256 + 190, -3};
static unsigned a[130 * 130];

NOINLINE unsigned never(long n, unsigned *x) {
  unsigned seen = 77;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) x[j * n + i] += (unsigned)i;
    for (long j = n + i; j < 2 * i; j++) seen = seen * 3 + x[j];
  }
  return seen;
}

NOINLINE unsigned large_byte_only(long n, const long *restrict code, unsigned *restrict x) {
  unsigned seen = 99;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) x[j * n + i] ^= (unsigned)i;
    for (int j = 0; j < (unsigned char)*code - 140; j++) seen = seen * 5 + x[j * n + i];
  }
  return seen;
}

int main(void) {
  fill(a, 130 * 130);
  printf("never %u\n", never(size, a));
  printf("empty %u\n", never(size - 130, a));
  for (int k = 0; k < 6; k++) {
    long code = codes[k];
    printf("byte %u\n", large_byte_only(size, &code, a));
  }
  show("cells", a, sizeof a);
}

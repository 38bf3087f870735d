// A promise about the low bits of a value, or one made on a single path, says nothing about the rest.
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

volatile long size = 160;
volatile long words[] = {120, 0x7000000078, -136, 0x10064, 40};
static unsigned a[160 * 160];

NOINLINE void low_bits(long n, long word, unsigned *x) {
  __builtin_assume((signed char)word > 0);
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      __builtin_assume((short)word < 200);
      if (j < word) x[j * n + i] = x[j * n + i] * 5 + (unsigned)i;
      if (i < (signed char)word) x[j * n + i] ^= (unsigned)j;
    }
}

NOINLINE void one_path(long n, long word, unsigned *x) {
  for (long i = 0; i < n; i++) {
    if (word == (short)word) {
      __builtin_assume(word < 128);
      for (long j = 0; j < word; j++) x[j * n + i] += 7;
    }
    for (long j = 0; j < n; j++)
      if (i + j < word) x[j * n + i] *= 3;
  }
}

NOINLINE void high_bits(long n, long word, unsigned *x) {
  __builtin_assume((short)word < 200);
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[j * n + i] ^= (unsigned)i;
  if (word > 1000)
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * 3 + 1;
}

int main(void) {
  for (int k = 0; k < 5; k++) {
    fill(a, 160 * 160), low_bits(size, words[k], a), show("low-bits", a, sizeof a);
    one_path(size, words[k], a), show("one-path", a, sizeof a);
    high_bits(size, words[k], a), show("high-bits", a, sizeof a);
  }
}

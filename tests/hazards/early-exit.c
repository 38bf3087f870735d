// A nest stops early, so the cells after the stopping point in source order must stay untouched.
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

volatile long size = 170;
static unsigned a[170 * 170], b[170 * 170];

NOINLINE long until_match(long n, unsigned key, unsigned *restrict x, const unsigned *restrict y) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      if (y[j * n + i] == key) return j * n + i;
      x[j * n + i] += y[j * n + i];
    }
  return -1;
}

NOINLINE void until_corner(long n, long corner, unsigned *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      x[j * n + i] = x[j * n + i] * 3 + 1;
      if (2 * i + j == corner) return;
    }
}

NOINLINE void two_limits(long n, long cap, unsigned *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; (j <= i) & (j < cap); j++) x[j * n + i] ^= (unsigned)(i + 2 * j);
}

int main(void) {
  long n = size;
  fill(a, 170 * 170), fill(b, 170 * 170);
  b[150 * n + 40] = b[10 * n + 120] = ~0u;
  for (unsigned key = ~1u; key != 0; key++)
    printf("at %ld\n", until_match(n, key, a, b)), show("match", a, sizeof a);
  for (long corner = -1; corner < 4 * n; corner += n + 30) {
    until_corner(n, corner, a), show("corner", a, sizeof a);
    two_limits(n, corner / 2, a), show("limits", a, sizeof a);
  }
}

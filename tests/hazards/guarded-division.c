// An invariant division is safe only under its guard and traps if it is computed before the nest.
//
// RUN: %same %s
// RUN: %same %s %force

#include <limits.h>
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

volatile int size = 160, tops[] = {480, 480, INT_MIN, -300}, bottoms[] = {3, 0, -1, -2};
static unsigned a[160 * 160];

NOINLINE void in_bound(long n, unsigned top, unsigned bottom, unsigned *x) {
  for (long i = 0; i < n; i++) {
    x[i] += 1;
    if (bottom != 0)
      for (long j = 0; j < top / bottom; j++) x[j * n + i] = x[j * n + i] * 3 + 2;
  }
}

NOINLINE void in_subscript(long n, long from, int top, int bottom, unsigned *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      x[j * n + i] ^= (unsigned)j;
      if (i >= from) x[j * n + i] += x[j * n + top / bottom - 1];
    }
}

NOINLINE void in_value(long n, long rows, int top, int bottom, unsigned *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < rows; j++) x[j * n + i] += (unsigned)(top / bottom + top % bottom);
}

int main(void) {
  fill(a, 160 * 160);
  for (int k = 0; k < 4; k++) {
    int n = size, safe = k == 0 || k == 3;
    in_bound(n, tops[k], bottoms[k], a);
    in_subscript(n, safe ? 20 : n, tops[k], bottoms[k], a);
    in_value(n, safe ? n : 0, tops[k], bottoms[k], a);
    show("cells", a, sizeof a);
  }
}

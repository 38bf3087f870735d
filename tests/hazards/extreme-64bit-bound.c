// Counters run next to the ends of the 64-bit range, where rounding a bound to a tile overflows.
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

volatile int64_t size = 150, starts[] = {0, -77, INT64_MAX - 150, INT64_MIN, INT64_MAX / 2};
volatile int64_t caps[] = {100, INT64_MAX, INT64_MIN, INT64_MAX - 9};
static unsigned a[150 * 150], b[150 * 150];

NOINLINE void window(int64_t lo, int64_t hi, unsigned *restrict x, const unsigned *restrict y) {
  for (int64_t i = lo; i < hi; i++)
    for (int64_t j = lo; j < hi; j++)
      x[(j - lo) * 150 + (i - lo)] += y[(i - lo) * 150 + (j - lo)] ^ (unsigned)i;
}

NOINLINE void capped(int64_t n, int64_t low, int64_t high, unsigned *x) {
  for (int64_t i = 0; i < n; i++)
    for (int64_t j = 0; j < n; j++) {
      if (i + j < high) x[j * n + i] += 3;
      if (i - j > low) x[j * n + i] *= 5;
    }
}

int main(void) {
  fill(a, 150 * 150), fill(b, 150 * 150);
  for (int k = 0; k < 5; k++) window(starts[k], starts[k] + size, a, b), show("window", a, sizeof a);
  window(caps[1], caps[2], a, b), show("empty", a, sizeof a);
  for (int low = 0; low < 4; low++) {
    for (int high = 0; high < 4; high++) capped(size, caps[low], caps[high], a);
    show("capped", a, sizeof a);
  }
}

// Dependences point forward in one loop and backward in the next, so swapping, tiling or jamming them is wrong.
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

volatile long size = 150, depth = 6, slopes[] = {0, -1, 1, 33};
static unsigned a[6 * 150 * 150];

NOINLINE void flow(long n, unsigned *x) {
  for (long i = 1; i < n; i++)
    for (long j = 0; j < n - 1; j++) x[j * n + i] += x[(j + 1) * n + i - 1] * 3;
}

NOINLINE void anti(long n, unsigned *x) {
  for (long i = 0; i < n - 1; i++)
    for (long j = 1; j < n; j++) x[j * n + i] ^= x[(j - 1) * n + i + 1] + 7;
}

NOINLINE void output(long n, unsigned *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) x[(i + j) * 64] = (unsigned)(i * 1000 + j);
}

NOINLINE void by_argument(long n, long slope, unsigned *x) {
  for (long i = 1; i < n; i++)
    for (long j = 1; j < n - 33; j++) x[j * n + i] += x[(j + slope) * n + i - 1] * 5;
}

// The outer loop carries the dependence in every plane but one.
NOINLINE void one_plane(long planes, long n, unsigned (*x)[n][n]) {
  for (long p = 0; p < planes; p++)
    for (long i = 1; i < n; i++)
      for (long j = 0; j < n - 1; j++) x[p][j][i] += x[planes - 1][j + 1][i - 1] * 7;
}

int main(void) {
  fill(a, 6 * 150 * 150);
  flow(size, a), show("flow", a, sizeof a);
  anti(size, a), show("anti", a, sizeof a);
  output(size, a), show("output", a, sizeof a);
  for (int k = 0; k < 4; k++) by_argument(size, slopes[k], a), show("slope", a, sizeof a);
  one_plane(depth, size, (void *)a), show("plane", a, sizeof a);
}

// Wide unrolled windows over flat arrays with a fixed odd pitch make dependence and schedule problems huge.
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

enum { PITCH = 211, PLANE = PITCH * 131 };
volatile int first = 3, last = 123, rounds = 2;
static unsigned a[2 * PLANE], b[2 * PLANE], weights[49];

NOINLINE void blur(int planes, int y0, int y1, int x0, int x1, unsigned *restrict dst,
                   const unsigned *restrict src, const unsigned *restrict w) {
  for (int p = 0; p < planes; p++)
    for (int x = x0; x < x1; x++)
      for (int y = y0; y < y1; y++) {
        unsigned total = 0;
#pragma clang loop unroll(full)
        for (int t = 0; t < 49; t++)
          total += w[t] * src[p * PLANE + (y + t / 7 - 3) * PITCH + x + t % 7 - 3];
        dst[p * PLANE + y * PITCH + x] = total;
      }
}

NOINLINE void relax(int steps, int y0, int y1, int x0, int x1, unsigned *grid) {
  for (int s = 0; s < steps; s++)
    for (int x = x0; x < x1; x++)
      for (int y = y0; y < y1; y++) {
        unsigned total = 0;
#pragma clang loop unroll(full)
        for (int t = 0; t < 25; t++)
          total = total * 3 + grid[(y + t / 5 - 2) * PITCH + x + t % 5 - 2];
        grid[y * PITCH + x] = total;
      }
}

int main(void) {
  fill(a, 2 * PLANE), fill(weights, 49);
  blur(rounds, first, last, first, last, b, a, weights), show("blur", b, sizeof b);
  relax(rounds, first, last, first, last, b), show("relax", b, sizeof b);
  relax(rounds, first, last, first, last + 130, b), show("past-pitch", b, sizeof b);
}

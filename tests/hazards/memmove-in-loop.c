// Block moves and fills inside a nest touch byte ranges that overlap the element accesses around them.
//
// RUN: %same %s
// RUN: %same %s %force

#include <stdint.h>
#include <stdio.h>
#include <string.h>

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

volatile long size = 144, shifts[] = {0, 1, 4, 7, 144 * 4};
static unsigned a[146 * 144];

NOINLINE void slide(long n, long bytes, unsigned *x) {
  for (long i = 0; i < n; i++) {
    memmove((char *)(x + i * n) + bytes, x + i * n, (n - 1) * sizeof *x);
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * 3 + 1;
  }
}

NOINLINE void smear(long n, long bytes, unsigned *x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      x[j * n + i] += (unsigned)(i + j);
      memmove((char *)(x + j * n + i) + bytes, x + j * n + i, 10);
    }
}

NOINLINE void wipe(long n, long bytes, unsigned *x) {
  for (long i = 0; i < n; i++) {
    memset(x + i * n + i, (int)i, bytes);
    for (long j = 0; j < n; j++) x[j * n + i] += x[i * n + j] >> 1;
  }
}

int main(void) {
  for (int k = 0; k < 5; k++) {
    fill(a, 146 * 144), slide(size, shifts[k], a), show("slide", a, sizeof a);
    fill(a, 146 * 144), smear(size, shifts[k], a), show("smear", a, sizeof a);
    fill(a, 146 * 144), wipe(size, shifts[k], a), show("wipe", a, sizeof a);
  }
}

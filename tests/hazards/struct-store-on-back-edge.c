// A constant in a stack struct reaches a load on the first trip only; a later store arrives over the back edge.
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

struct state { unsigned table[16], gain, mode; };
volatile long size = 140, turns[] = {1000, 0, 77, 139};
static unsigned a[140 * 140];

NOINLINE void outer_edge(long n, long turn, unsigned *x) {
  struct state s = {.gain = 3, .mode = 1};
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * s.gain + s.table[j & 15]++ + s.mode;
    if (i == turn) s.gain = 5;
  }
}

NOINLINE void inner_edge(long n, long turn, unsigned *x) {
  struct state s = {.mode = 1};
  for (long i = 0; i < n; i++) {
    s.gain = 7, s.table[3] = 9;
    for (long j = 0; j < n; j++) {
      x[j * n + i] += s.gain * s.table[3];
      if (j >= turn) s.table[(i + j) & 15] = 2, s.gain = 11;
    }
  }
}

NOINLINE void two_entries(long n, long turn, unsigned *x) {
  struct state s = {.gain = 3};
  long i = 0;
  if (turn & 1) goto middle;
  while (i < n) {
    for (long j = 0; j < n; j++) x[j * n + i] ^= s.gain + s.table[j & 15];
    i++;
  middle:
    s.table[i & 15] += s.gain, s.gain = 13;
  }
}

int main(void) {
  fill(a, 140 * 140);
  for (int k = 0; k < 4; k++) {
    outer_edge(size, turns[k], a), show("outer", a, sizeof a);
    inner_edge(size, turns[k], a), show("inner", a, sizeof a);
    two_entries(size, turns[k], a), show("entries", a, sizeof a);
  }
}

// The address of a stack struct escapes below a load, and on the next trip other code writes through it.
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

struct state { unsigned table[16], gain; struct state *self; };
volatile long size = 130, turns[] = {1000, 0, 64};
static unsigned a[130 * 130];
unsigned *volatile published;
volatile uintptr_t address;

NOINLINE void poke(void) {
  if (published) *published += 2;
  if (address) ((struct state *)address)->gain += 4;
}
NOINLINE struct state *identity(struct state *s) { return s; }

NOINLINE void by_global(long n, long turn, int as_integer, unsigned *x) {
  struct state s = {.gain = 3};
  for (long i = 0; i < n; i++) {
    s.gain = 3;
    poke();
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * s.gain + s.table[j & 15]++;
    if (i == turn && as_integer) address = (uintptr_t)&s;
    if (i == turn && !as_integer) published = &s.gain;
  }
  published = NULL, address = 0;
}

NOINLINE void by_alias(long n, long turn, unsigned *x) {
  struct state s = {.gain = 5}, other = {.gain = 7}, *p = &other;
  s.self = &other;
  for (long i = 0; i < n; i++) {
    s.gain = 5;
    p->gain += 2, s.self->gain += 4;
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * s.gain + s.table[j & 15]++;
    if (i == turn) p = identity(&s);
    if (i == turn + 9) s.self = &s;
  }
}

int main(void) {
  fill(a, 130 * 130);
  for (int k = 0; k < 3; k++) {
    by_global(size, turns[k], 0, a), show("pointer", a, sizeof a);
    by_global(size, turns[k], 1, a), show("integer", a, sizeof a);
    by_alias(size, turns[k], a), show("alias", a, sizeof a);
  }
}

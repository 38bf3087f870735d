// A long jump re-enters a function after a constant field was overwritten, along an edge no flow graph shows.
//
// RUN: %same %s
// RUN: %same %s %force

#include <setjmp.h>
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

struct state { unsigned table[16], gain; };
volatile long size = 130, stops[] = {1000, 0, 71};
static unsigned a[130 * 130];
static jmp_buf again;

NOINLINE void leave_if(int condition) {
  if (condition) longjmp(again, 1);
}

// Locals changed after setjmp keep their values only if they are volatile.
NOINLINE void own_struct(long n, long stop, unsigned *x) {
  volatile struct state s = {.gain = 3};
  setjmp(again);
  unsigned gain = s.gain;
  s.gain = 5;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * gain + s.table[j & 15]++;
    leave_if(i == stop && gain == 3);
  }
}

// The struct belongs to the caller, so it need not be volatile.
NOINLINE unsigned attempt(long n, long stop, struct state *s, unsigned *x) {
  s->gain = 7;
  if (setjmp(again)) return s->gain;
  s->gain = 9;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < n; j++) x[j * n + i] = x[j * n + i] * s->gain + s->table[j & 15]++;
    leave_if(i == stop);
  }
  return s->gain = 11;
}

NOINLINE unsigned callers_struct(long n, long stop, unsigned *x) {
  struct state s = {.gain = 1};
  unsigned result = attempt(n, stop, &s, x);
  return result * 100 + s.gain;
}

int main(void) {
  fill(a, 130 * 130);
  for (int k = 0; k < 3; k++) {
    own_struct(size, stops[k], a), show("own", a, sizeof a);
    printf("gain %u\n", callers_struct(size, stops[k], a)), show("callers", a, sizeof a);
  }
}

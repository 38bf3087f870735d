// An array stays across unknown code that cannot reach it, and leaves before any that may.
//
// RUN: clang %openmp -DLIBRARY -c %s -o %t.o
// RUN: %same %s %offload %t.o | FileCheck %s
// RUN: clang %openmp -DLIBRARY -DJUMPS -c %s -o %t.o
// RUN: %same %s %offload %t.o %trace | FileCheck %s --check-prefix=JUMPS

#ifdef LIBRARY
#include <setjmp.h>

double *noted, seen;

void tick(long *ticks) { ++*ticks, seen += noted ? noted[3] : 0; }
void note(double *array) { noted = array; }
void peek(const double *array) { seen += array[5]; }

double first_on_device(const double *array) {
  double first;
#pragma omp target map(to: array[0:1]) map(from: first)
  first = array[0];
  return first;
}

#ifdef JUMPS
void jump(jmp_buf to) { longjmp(to, 1); }
#endif
#else
#include "Inputs/ports.h"

extern double seen;
void tick(long *ticks), note(double *array), peek(const double *array __attribute__((noescape)));

__attribute__((pure)) double first_on_device(const double *array __attribute__((noescape)));

#define STEPS(name, before, between)                                                               \
  NOINLINE void name(long n) {                                                                     \
    double *own = calloc(n, sizeof *own);                                                          \
    long ticks = 0;                                                                                \
    before;                                                                                        \
    for (int step = 0; step < 10; step++) {                                                        \
      EACH(map(tofrom: own[0:n])) own[i] += i;                                                     \
      between;                                                                                     \
    }                                                                                              \
    note(NULL);                                                                                    \
    printf("%g %g %ld\n", own[7], seen, ticks);                                                    \
    free(own);                                                                                     \
  }

STEPS(hidden, , tick(&ticks))
STEPS(escaped, note(own), tick(&ticks))
STEPS(lent, , peek(own))
STEPS(mapped, , (own[0] = step + 1, ticks += first_on_device(own)))

// Unknown code could jump out of this frame, and another would then take its place.
NOINLINE void on_stack(long n) {
  double own[N] = {0};
  long ticks = 0;
  for (int step = 0; step < 10; step++) {
    EACH(map(tofrom: own)) own[i] += i;
    tick(&ticks);
  }
  printf("%g\n", own[7]);
}

__attribute__((optnone)) int main(void) {
  // CHECK: hidden: 1000 up, 1 down
  // JUMPS: no array kept across a call; failed check: jumps
  // JUMPS: hidden: 10000 up, 10000 down
  COUNT("hidden", hidden(N));
  // CHECK: escaped: 10000 up, 10000 down
  COUNT("escaped", escaped(N));
  // CHECK: lent: 10000 up, 10000 down
  COUNT("lent", lent(N));
  COUNT("mapped", mapped(N));
  // CHECK: on stack: 10000 up, 10000 down
  COUNT("on stack", on_stack(N));
}
#endif

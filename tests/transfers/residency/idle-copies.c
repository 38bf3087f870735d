// Even a lone launch drops the copies that nothing needs.
//
// RUN: %same %s %offload -DN=100000 | FileCheck %s

#include "Inputs/ports.h"

#define SHARED(...) PRAGMA(omp target teams distribute parallel for map(a[0:n], b[0:n]) __VA_ARGS__)
#define LONE(name) NOINLINE void name(double *a, double *b, long n, int flag)

LONE(overwrites) { SHARED() for (long i = 0; i < n; i++) a[i] = b[i] + 1; }
LONE(fills) { SHARED() for (long i = 0; i < n; i++) a[i] = 0; }
LONE(interior) { SHARED() for (long i = 10; i < n - 10; i++) a[i] = b[i]; }
LONE(collapsed) {
  int rows = 100, columns = n / 100;
  SHARED(collapse(2)) for (int i = 0; i < rows; i++) for (int j = 0; j < columns; j++) a[i * columns + j] = b[i * columns + j];
}

LONE(sometimes) { SHARED() for (long i = 0; i < n; i++) if (b[i] > 0.5) a[i] = 1; }
LONE(flagged) { SHARED() for (long i = 0; i < n; i++) if (flag) a[i] = 1; }
LONE(strided) { SHARED() for (long i = 0; i < n; i += 2) a[i] = 1; }
LONE(narrow) { SHARED() for (long i = 0; i < n; i++) a[(unsigned short)i] = 1; }
LONE(reads) { SHARED() for (long i = 0; i < n; i++) a[i] = a[i] + b[i]; }
// Neither loop runs, although the product of their counts is right.
LONE(backwards) {
  int rows = 100 + flag, columns = n / 100;
  SHARED(collapse(2)) for (int i = 0; i > rows; i--) for (int j = 0; j > columns; j--) a[i * columns - j] = 1;
}
LONE(inner_loop) {
#pragma omp target teams distribute map(a[0:n]) num_teams(1)
  for (long i = 0; i < n; i++)
    if (i == 0) {
#pragma omp parallel for
      for (long j = 0; j < n / 2; j++) a[j] = 1;
    }
}

NOINLINE void dead(double *a, long n) {
  double *own = calloc(n, sizeof *own);
  EACH(map(a[0:n], own[0:n])) own[i] += a[i], a[i] = own[n - 1 - i];
  free(own);
}

NOINLINE void scratch(double *a, long n) {
  double *own = malloc(n * sizeof *own);
  for (int step = 0; step < 5; step++) {
    EACH(map(a[0:n], own[0:n])) if (i % 2) own[i] = a[i - 1];
    EACH(map(a[0:n], own[0:n])) if (i % 2) a[i] += own[i];
  }
  free(own);
}

// The older block has values, although its `malloc` has just run again.
NOINLINE void generations(double *a, long n, int steps) {
  double *older;
  for (int step = 0; step < steps; step++) {
    double *newer = malloc(n * sizeof *newer);
    if (step > 0) {
      EACH(map(older[0:n])) if (i % 2) older[i] = step;
      EACH(map(a[0:n], older[0:n])) a[i] += older[i];
      free(older);
    }
    EACH(map(newer[0:n])) newer[i] = i;
    __asm__ volatile("");
    older = newer;
  }
}

// The loop optimizer takes this kernel, and its record still says that `b` is only read.
LONE(optimized) {
  int side = n / 320;
#pragma omp target teams distribute parallel for map(a[0:n], b[0:n])
  for (int i = 0; i < side; i++)
    for (int j = 0; j < side; j++)
      for (int k = 0; k < side; k++) a[i * side + j] += b[i * side + k] * b[k * side + j];
}

#define RUN(name) COUNT(#name, name(A, B, N, 0))

__attribute__((optnone)) int main(void) {
  // CHECK: overwrites: 100000 up, 100000 down
  RUN(overwrites);
  // CHECK: aliased: 100000 up, 100000 down
  COUNT("aliased", overwrites(A, A, N, 0));
  // CHECK: fills: 100000 up, 100000 down
  RUN(fills);
  // CHECK: interior: 100020 up, 100000 down
  RUN(interior);
  // CHECK: collapsed: 100000 up, 100000 down
  RUN(collapsed);
  // CHECK: sometimes: 200000 up, 100000 down
  RUN(sometimes);
  // CHECK: flagged: 200000 up, 100000 down
  RUN(flagged);
  // CHECK: strided: 200000 up, 100000 down
  RUN(strided);
  // CHECK: narrow: 200000 up, 100000 down
  RUN(narrow);
  // CHECK: reads: 200000 up, 100000 down
  RUN(reads);
  // CHECK: backwards: 200000 up, 100000 down
  RUN(backwards);
  // CHECK: inner_loop: 100000 up, 100000 down
  RUN(inner_loop);
  // CHECK: optimized: 200000 up, 100000 down
  RUN(optimized);
  // CHECK: dead: 200000 up, 100000 down
  COUNT("dead", dead(A, N));
  // CHECK: scratch: 100000 up, 100000 down
  COUNT("scratch", scratch(A, N));
  COUNT("generations", generations(A, N, 4));
}

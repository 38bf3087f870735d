// An array may come to lie where a dead one was. It keeps its own size, and its download.
//
// RUN: %same %s %offload -Wl,--wrap=malloc,--wrap=free | FileCheck %s

#include "Inputs/ports.h"

// Arrays come from a stack, so each takes the place of the last one freed.
static double arena[8 * N], *top = arena;
void *__real_malloc(size_t);
void __real_free(void *);

void *__wrap_malloc(size_t size) {
  return size % (8 * N) ? __real_malloc(size) : (top += size / 8) - size / 8;
}

void __wrap_free(double *p) { p >= arena && p < arena + 8 * N ? (void)(top = p) : __real_free(p); }

__attribute__((weak)) void make(double **result, long n) { fill(*result = (double *)malloc(8 * n), n); }

NOINLINE void result_after_temporary(double **result, double *a, long n) {
  double *t = malloc(8 * n);
  EACH(map(from: t[0:n])) t[i] = i;
  EACH(map(to: t[0:n]) map(tofrom: a[0:n])) a[i] += t[i];
  free(t);
  make(result, n);
  double *out = *result;
  for (int step = 0; step < 3; step++) EACH(map(tofrom: out[0:n])) out[i] += 1;
}

NOINLINE void pair_after_larger(double *result, long n, long steps) {
  double *b = malloc(32 * n);
  EACH(map(from: b[0:4 * n])) b[i] = i;
  result[0] = b[7];
  free(b);
  double *a = malloc(8 * n);
  b = malloc(8 * n);
  for (long i = 0; i < n; i++) a[i] = i;
  for (long step = 0; step < steps; step++) {
    EACH(map(to: a[0:n]) map(from: b[0:n])) b[i] = a[i] + 1;
    double *old = a;
    a = b, b = old;
  }
  free(b);
  result[1] = a[5];
  free(a);
}

NOINLINE void after_failure(double *a, long n, size_t too_many) {
  double *t = calloc(too_many, 1), *used = t ? t : a;
  for (int step = 0; step < 3; step++) EACH(map(tofrom: used[0:n])) used[i] += 1;
  free(t);
}

static void *spare;

__attribute__((malloc)) NOINLINE void *from_pool(void) { return spare ? spare : malloc(8 * N); }

__attribute__((malloc)) NOINLINE void *from_heap(void) { return malloc(8 * N); }

#define TWO_TEMPORARIES(name, get)                                                                 \
  NOINLINE void name(double *a, long n) {                                                          \
    double *t = get();                                                                             \
    EACH(map(from: t[0:n]) map(tofrom: a[0:n])) t[i] = a[i]++;                                     \
    spare = t;                                                                                     \
    double *u = get();                                                                             \
    for (long i = 0; i < n; i++) u[i] = -i;                                                        \
    EACH(map(to: u[0:n]) map(tofrom: a[0:n])) a[i] += u[i];                                        \
  }

TWO_TEMPORARIES(pooled, from_pool)
TWO_TEMPORARIES(not_pooled, from_heap)

static double scratch[2 * N];

__attribute__((malloc)) NOINLINE void *from_scratch(long first) { return scratch + first; }

NOINLINE void *from_wrapper(long first) { return from_scratch(first); }

// Its body is as hidden as one in another file.
__attribute__((malloc, weak)) void *from_elsewhere(long first) { return scratch + first; }

#define POOL_IS_CLEARED(name, get)                                                                 \
  NOINLINE void name(long n) {                                                                     \
    double *t = get(n);                                                                            \
    for (int step = 0; step < 3; step++) EACH(map(tofrom: t[0:n])) t[i] += 1;                      \
    memset(scratch, 0, sizeof scratch);                                                            \
    double *other = A;                                                                             \
    EACH(map(tofrom: other[0:n])) other[i] += 1;                                                   \
  }

POOL_IS_CLEARED(pool_is_cleared, from_scratch)
POOL_IS_CLEARED(wrapped_pool_is_cleared, from_wrapper)
POOL_IS_CLEARED(hidden_pool_is_cleared, from_elsewhere)

int main(void) {
  COUNT("cleared", pool_is_cleared(N), show("scratch", scratch, sizeof scratch));
  COUNT("wrapped", wrapped_pool_is_cleared(N), show("scratch", scratch, sizeof scratch));
  COUNT("hidden", hidden_pool_is_cleared(N), show("scratch", scratch, sizeof scratch));
  double *out;
  // CHECK: result: 2000 up, 2000 down
  COUNT("result", result_after_temporary(&out, A, N), show("out", out, 8 * N), free(out));
  // CHECK: pair: 1000 up, 2 down
  COUNT("pair", pair_after_larger(A, N, opaque(5)));
  // CHECK: after a failure: 1000 up, 1000 down
  COUNT("after a failure", after_failure(A, N, opaque(1L << 62)));
  // CHECK: pooled: 3000 up, 3000 down
  COUNT("pooled", pooled(A, N));
  // CHECK: not pooled: 2000 up, 2000 down
  COUNT("not pooled", not_pooled(A, N));
}

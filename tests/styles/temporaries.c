// A block that each iteration allocates and frees lies in scratch memory, unless its size varies or
// its address gets out. The original runs if it is too large for that.
//
// RUN: %same %s %trace %disable=versions -Wl,--wrap=malloc,--wrap=free | FileCheck %s

#include "check.h"

static volatile int live;
void *__real_malloc(size_t);
void __real_free(void *);

void *__wrap_malloc(size_t bytes) { return live++, __real_malloc(bytes); }

void __wrap_free(void *block) {
  live -= block != NULL;
  __real_free(block);
}

#define ROW(size, extra)                                                                           \
  {                                                                                                \
    for (int j = 0; j < n; j++)                                                                    \
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];                     \
    double *row = malloc((size) * sizeof *row);                                                    \
    for (int j = 0; j < n; j++) row[j] = c[i * n + j];                                             \
    for (int j = 0; j < n; j++) c[i * n + j] = row[n - 1 - j] + 1;                                 \
    extra;                                                                                         \
    free(row);                                                                                     \
  }

NOINLINE void once(int n, long size, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++) ROW(size, )
}

NOINLINE void growing(int n, double *c, const double *a, const double *b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls 'malloc'
  for (int i = 0; i < n; i++) ROW(n + i, )
}

NOINLINE void escaping(int n, double *c, const double *a, const double *b, uintptr_t *seen) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls 'malloc'
  for (int i = 0; i < n; i++) ROW(n, seen[i] = (uintptr_t)row)
}

enum { N = 67 };
static double a[N * N], b[N * N], c[N * N];

static void report(void) {
  show("c", c, sizeof c);
  printf("%d blocks are live\n", live);
}

int main(void) {
  int n = opaque(N);
  uintptr_t seen[N];
  fill(a, N * N), fill(b, N * N), fill(c, N * N);
  // CHECK: ferrite: once{{.*}}: optimized version ran
  once(n, n, c, a, b), report();
  // CHECK-NEXT: original ran; failed check: overlap
  once(n, n, a, a, b), report();
  // CHECK-NEXT: original ran; failed check: size
  once(opaque(3), n, c, b, b), report();
  // CHECK-NEXT: original ran; failed check: preload
  once(n, opaque(1 << 20), c, b, b), report();
  // The temporary fits, and leaves no room for the buffers.
  // CHECK-NEXT: original ran; failed check: allocation
  once(n, opaque((1 << 20) - 16), c, b, b), report();
  growing(n, c, b, b), report();
  escaping(n, c, b, b, seen), report();
}

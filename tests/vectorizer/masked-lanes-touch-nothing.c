// A lane that is masked off touches no memory, divides by nothing and keeps no loop running.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <limits.h>

// x and y have only as many elements as the flags select.
NOINLINE void guarded(int n, int *y, const int *x, const int *flags) {
  // CHECK: :[[#GUARDED:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (flags[i]) y[i] += x[i];
}

NOINLINE void pointers(int n, int *y, int *const *p) {
  // CHECK: :[[#POINTERS:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i] = p[i] ? *p[i] : -1;
}

NOINLINE void divide(int n, int *y, const int *d) {
  // CHECK: :[[#DIVIDE:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++)
    if (d[i] > 0) y[i] = y[i] / d[i] + y[i] % (d[i] + 1);
}

// The inner loop would never end for the lanes that skip it.
NOINLINE void halve(int n, int *y, const int *x) {
  // CHECK: :[[#HALVE:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (int i = 0; i < n; i++)
    if (x[i] > 0)
      for (int v = x[i]; v != 1; v = v & 1 ? 3 * v + 1 : v / 2) y[i]++;
}

enum { N = 203, SOME = 101 };
static int y[N], d[N], *p[N];

static NOINLINE void at_fence(enum fence side) {
  int *u = allocate_fenced(SOME * sizeof *u, side), *v = allocate_fenced(SOME * sizeof *v, side);
  int skipped = side == FENCE_BEFORE ? N - SOME : 0;
  fill(u, SOME), fill(v, SOME);
  for (int i = 0; i < N; i++) d[i] = i >= opaque(skipped) && i < skipped + SOME;
  guarded(N, u - skipped, v - skipped, d), show("u", u, SOME * sizeof *u);
}

int main(void) {
  // CHECK: ferrite: guarded:[[#GUARDED]]: optimized version ran
  at_fence(FENCE_BEFORE);
  // CHECK: ferrite: guarded:[[#GUARDED]]: optimized version ran
  at_fence(FENCE_AFTER);
  for (int i = 0; i < N; i++) d[i] = next_number() % 9, p[i] = d[i] > 0 ? &d[i] : NULL;
  // CHECK: ferrite: pointers:[[#POINTERS]]: optimized version ran
  pointers(N, y, p), show("y", y, sizeof y);
  for (int i = 0; i < N; i++) y[i] = d[i] < 0 ? INT_MIN : next_number();
  // CHECK: ferrite: divide:[[#DIVIDE]]: optimized version ran
  divide(N, y, d), show("y", y, sizeof y);
  // CHECK: ferrite: halve:[[#HALVE]]: optimized version ran
  halve(N, y, d), show("y", y, sizeof y);
}

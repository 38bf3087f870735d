// Two loads of one address are taken to be equal, and their comparison folds. The address is still checked.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <errno.h>
#include <math.h>

NOINLINE void across_call(int n, const int *code, const short *steps, const double *x, float *y) {
  for (int i = 0; i < n; i++) {
    int before = *code;
    double s = x[i];
    for (int k = 0; k < steps[i]; k++) s = sqrt(s / 3 + x[i]);
    y[i] = *code != before ? -1 : s > 1;
  }
}

NOINLINE void across_store(int n, const int *a, int *b, int *c) {
  for (int i = 0; i < n; i++) {
    int before = a[i];
    c[i] = 1, b[i] = i / 3;
    c[i] += a[i] != before;
  }
}

// Its first row holds a value that all iterations read.
NOINLINE void preloaded(int n, int m, const long *restrict offsets, int *a, const int *restrict places,
                        double *restrict row) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++) row[places[k]] = i / (k + 1.);
    int s = i, *own = a + offsets[i];
    for (int k = 0; k < m; k++) *own++ = s = s / 3 + (int)row[k] + a[0] + 1;
  }
}

enum { N = 65 };
static double x[N], row[3];
static float y[N];
static short steps[N];
static int a[3 * N], b[N], c[N];
static long offsets[N];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) x[i] = i == 40 ? -1 : 2, steps[i] = 5, offsets[i] = 3 * i;
  // CHECK: across_call:{{[0-9]+}}: optimized version ran
  across_call(N, a, steps, x, y);
  // CHECK-NEXT: across_call:{{[0-9]+}}: original ran; failed check: overlap
  errno = 0;
  across_call(N, &errno, steps, x, y);
  // CHECK: across_store:{{[0-9]+}}: optimized version ran
  across_store(N, a, b, c);
  // CHECK-NEXT: across_store:{{[0-9]+}}: original ran; failed check: overlap
  across_store(N, a, a, c);
  // CHECK: preloaded:{{[0-9]+}}: original ran; failed check: overlap
  preloaded(N, 3, offsets, a, (int[]){2, 0, 1}, row);
  show("y", y, sizeof y), show("c", c, sizeof c), show("a", a, sizeof a);
}

// A bound or a test of a later nest is computed before the whole region. It raises nothing there unless
// the source computes it too.
//
// RUN: %same %s %trace %force | FileCheck %s --check-prefixes=CHECK,FLAGS
// RUN: %same %s | FileCheck %s --check-prefix=FLAGS

#include "../loops/Inputs/arrays.h"
#include <fenv.h>

NOINLINE void bound(int n, int m, double a[restrict n][n], double x, double h) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = -a[i][j];
  // CHECK: :[[@LINE+1]]:{{.*}} optimized
  for (int j = 0; j < m; j++)
    for (int i = 0; i < (int)(x / h); i++) a[i][j] = -a[i][j];
}

NOINLINE void test(int n, int m, double a[restrict n][n], double x, double h) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = -a[i][j];
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      if (x / h > 1) a[i][j] = -a[i][j];
}

// Each has `x / h` in a loop that does not run.
#define LATER(name, ...)                                                                           \
  NOINLINE void name(int n, int m, int p, double x, double h, double *a, double *b, double *c) {   \
    for (int i = 0; i < n; i++)                                                                    \
      for (int j = 0; j < m; j++) a[j * 40 + i] = -b[j * 40 + i];                                  \
    double q = -1;                                                                                 \
    int k = -1;                                                                                    \
    for (int i = 0; i < p; i++) __VA_ARGS__;                                                       \
    b[0] = k, b[1] = q;                                                                            \
  }
#define ADD c[j * 40 + i] += q * a[j * 40 + i]

LATER(divisor, for (int j = 0; j < n / (int)(x / h); j++) ADD)
LATER(wide, for (int j = 0; j < (int)((__int128)(x / h) & 31); j++) ADD)
LATER(step, for (int j = 0; j < m; j += ((int)(x / h) & 31) + 1) ADD)
LATER(result, {
  q = x / h, k = (int)q & 31;
  for (int j = 0; j < k; j++) ADD;
})

// The nest runs, but the source does not take that arm.
LATER(arm, for (int j = 0; j < n; j++) {
  double y = h + 0;
  if (y + (h != 0 ? y / y : 0) <= 0) c[j * 40 + i] = a[j * 40 + i];
})

// The test is outside the nest, and the back end divides only if its first side holds.
NOINLINE void circuit(int n, int u, double x, const double *h, const double *g, const int *a,
                      const int *b, const int *keys, const int *c, int *out) {
  double least = 1;
  for (int i = 0; i < n; i++) {
    double d = h[i];
    if (u <= 2) {
      int k = 0;
      while (d != 0 && x / d > 1 && ++k < 4) least = __builtin_fmin(least, g[i]);
    }
    int j = 0;
    while (d < 0 && ++j < 4)
      out[i] = (a[i] > b[keys[i]] ? a[i] : b[keys[i]]) | (j <= x ? a[i] : c[i]);
  }
  *(volatile double *)out = least;
}

#define FLAGS(call)                                                                                \
  COMPARE(feclearexcept(FE_ALL_EXCEPT); call;                                                      \
          fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT) != 0))

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: bound:{{[0-9]+}}: optimized version ran
  // FLAGS: raised: 0
  FLAGS(bound(150, 0, A, 1, 0));
  // CHECK: ferrite: bound:{{[0-9]+}}: optimized version ran
  // FLAGS: raised: 1
  FLAGS(bound(150, 100, A, 100, 3));
  // CHECK: ferrite: test:{{[0-9]+}}: optimized version ran
  // FLAGS: raised: 0
  FLAGS(test(150, 0, A, 1, 0));
  // CHECK: ferrite: test:{{[0-9]+}}: optimized version ran
  // FLAGS: raised: 1
  FLAGS(test(150, 100, A, 100, 3));
  // FLAGS-COUNT-6: raised: 0
  FLAGS(divisor(32, 32, 0, 1, 0, C, C + 16000, D));
  FLAGS(wide(32, 32, 0, 12, 2, C, C + 16000, D));
  FLAGS(result(32, 32, 0, 1, 0, C, C + 16000, D));
  FLAGS(step(32, 0, 32, 1, 0, C, C + 16000, D));
  FLAGS(arm(32, 32, 32, 1, 0, C, C + 16000, D));
  static const double zeros[8];
  static const int keys[8];
  FLAGS(circuit(8, 0, 1, zeros, zeros, keys, keys, keys, keys, B));
}

// All lanes share a root that the inner loop does not change. The back end must not take it out of its test.
//
// REQUIRES: avx2
// RUN: %same %s %trace -march=x86-64-v3 | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 48, M = 17 };

NOINLINE float gather(int n, int m, float *b, float (*c)[n], float *y, float (*a)[n]) {
  float s = 1;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) {
        s += b[k * m + j] < c[i][k] ? b[k * m + j] : c[i][k];
        c[i][2] += y[j] > 0 ? (float)sqrt(y[j]) * a[j][i] : a[j][i];
      }
  return s;
}

__attribute__((optnone)) int main(void) {
  static float b[N * M], c[N][N], y[M], a[M][N];
  fill(b, N * M), fill(c[0], N * N), fill(a[0], M * N);
  for (int j = 0; j < M; j++) y[j] = j % 3 - 1;
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: gather{{.*}}: optimized version ran
  // CHECK: raised: 0
  float s = gather(N, M, b, c, y, a);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_INVALID));
  show("s", &s, sizeof s), show("c", c, sizeof c);
}

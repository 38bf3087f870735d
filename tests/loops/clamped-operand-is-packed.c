// In the tile's last columns the clamped row is always the first, but the packed copy is still a vector.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace -march=x86-64-v3 -Werror | FileCheck %s

#include "check.h"

NOINLINE void shifted(int n, int m, int p, int ld, long *c, long *a, long *b, long alpha) {
  // CHECK: remark: loop nest optimized: {{.*}}register kernel
  for (int j = m - 2; j >= 0; j--)
    for (int i = 0; i < n; i++) {
      c[i * m + j] *= alpha;
      for (int k = 0; k < p; k++)
        c[i * m + j] += alpha * a[i * p + k] * b[(j - 1 > 0 ? j - 1 : 0) * ld + k];
    }
}

int main(void) {
  enum { N = 70 };
  static long a[N * N], b[N * N], c[N * N];
  for (int i = 0; i < N * N; i += opaque(1)) a[i] = i % 7, b[i] = i % 11 - 5, c[i] = i % 3;
  // CHECK: ferrite: shifted{{.*}}: optimized version ran
  for (int m = 50; m < opaque(60); m++) shifted(opaque(N), m, opaque(N), opaque(N), c, a, b, opaque(3));
  show("c", c, sizeof c);
}

// Where its case does not run, a minimum gets harmless operands. LLVM must not fold those, and take the
// minimum of a NaN that stands for the product.
//
// REQUIRES: avx512f
// RUN: %same %s %trace -march=x86-64 -fno-math-errno | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 127, M = 40 };

NOINLINE void update(long n, long m, long lda, long ldd, float *b, float *a, float *d) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) switch (j) {
      case 1: b[i * n + j] += a[j * lda + i] + (float)n * 0.1f; break;
      default: d[(i + i) * ldd + j] -= fminf((float)i * (float)j, 0.5);
      }
}

__attribute__((optnone)) int main(void) {
  static float a[N * N], b[M * N], d[2 * M * N];
  fill(a, N * N), fill(b, M * N), fill(d, 2 * M * N);
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: update{{.*}}: optimized version ran
  // CHECK: raised: 0
  update(N, M, N, N, b, a, d);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_INVALID));
  show("b", b, sizeof b), show("d", d, sizeof d);
}

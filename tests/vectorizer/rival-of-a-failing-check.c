// With subscripts that may wrap, LLVM tests that the fields of one array do not interleave. Its vector
// loop then never runs, so Ferrite's is priced against the scalar one.
//
// REQUIRES: avx512f
// DEFINE: %{flags} = -march=x86-64-v4 -mtune=znver4 -mprefer-vector-width=512 %disable=scops
// RUN: %same %s %trace %{flags} | FileCheck %s

#include "../loops/Inputs/arrays.h"

#define AT(c, i) (base + c + 3 * (i))
#define PULL(c, d) (k[i + d] + k[i] * w[i + d]) * (u[AT(c, i + d)] - u[AT(c, i)])
#define FORCE(c, e) (PULL(c, -2) + PULL(c, -1) + PULL(c, 1) + PULL(c, 2)) / (30 + PULL(e, 1) * PULL(e, -1))

NOINLINE void fields(int first, int last, int base, double *restrict f, const double *restrict u,
                     const double *restrict k, const double *restrict w) {
  // CHECK: :[[#FIELDS:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = first; i <= last; i++) {
    f[AT(1, i)] = FORCE(1, 2);
    f[AT(2, i)] = FORCE(2, 3);
    f[AT(3, i)] = FORCE(3, 1);
  }
}

// These rows are apart, and LLVM's check passes.
NOINLINE void rows(int n, double *f, const double *restrict k) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) f[i] = 1 / (2 + k[i]), f[n + i] = 2 * k[i];
}

int main(void) {
  // CHECK: ferrite: fields:[[#FIELDS]]: optimized version ran
  COMPARE(fields(opaque(2), opaque(503), opaque(-1), A, B, C, C + 600));
  COMPARE(rows(opaque(503), A, B));
}

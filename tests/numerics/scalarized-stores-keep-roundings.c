// The back end would drop the lanes that are stored twice. A product would then have one use, and be fused.
//
// REQUIRES: avx512f
// RUN: %same %s -march=x86-64-v4 -mtune=znver5 -mprefer-vector-width=512 -ffp-contract=fast | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void twice(long n, double *restrict a, const double *restrict c, double p, double q) {
#pragma clang loop vectorize_width(8) interleave_count(2)
  for (long i = 0; i < n; i++) {
    // CHECK: gathers and scatters not scalarized: LLVM rounds
    a[i * 11] = c[i] * p + q;
    a[(i + 8) * 11] = c[i] * p + c[i + 16];
    a[i * 11] = c[i] * p + q;
  }
}

NOINLINE void once(long n, double *restrict a, const double *restrict c, double p, double q) {
  // CHECK: :[[@LINE+2]]:{{.*}} gathers and scatters of LLVM's vector loop scalarized
#pragma clang loop vectorize_width(8) interleave_count(2)
  for (long i = 0; i < n; i++) a[i * 11] = c[i] * p + q;
}

int main(void) {
  COMPARE(twice(opaque(512), A, B, opaque(37) / 100., opaque(-37) / 100.));
  COMPARE(once(opaque(512), A, B, opaque(37) / 100., opaque(-37) / 100.));
}

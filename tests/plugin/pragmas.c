// A nest with a pragma that steers LLVM stays as it was, even if forced. The nests inside such a loop
// need not.
//
// RUN: %same %s -fopenmp-simd -Wno-pass-failed | FileCheck %s --implicit-check-not="nest optimized"
// RUN: %same %s -fopenmp-simd -Wno-pass-failed %force | FileCheck %s --check-prefix=FORCED
//
// A flag that marks every loop is no pragma.
// RUN: %same %product -fno-unroll-loops | FileCheck %s --check-prefix=FLAG
// RUN: %ferrite -O3 -std=gnu99 -fopenmp -fno-unroll-loops -DOPENMP -Wno-pass-failed -I %S/../support \
// RUN:   -Rpass=ferrite -Rpass-missed=ferrite -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OPENMP
// FLAG: loop nest optimized

#include "check.h"

enum { N = 300 };
static double a[N][N], b[N][N];

#define COLUMNS(name, pragma)                                                                      \
  NOINLINE void name(int n) {                                                                      \
    for (int j = 0; j < n; j++) _Pragma(pragma) for (int i = 0; i < n; i++) a[i][j] += b[i][j];    \
  }

// FORCED: pragmas.c:[[@LINE+2]]:{{.*}} 'vectorize' pragma
// CHECK: pragmas.c:[[@LINE+1]]:{{.*}} not optimized: a loop has its own 'vectorize' pragma (line [[@LINE+1]])
COLUMNS(scalar, "clang loop vectorize(disable)")
// CHECK: pragmas.c:[[@LINE+1]]:{{.*}} 'vectorize' pragma
COLUMNS(simd, "omp simd simdlen(4)")
// CHECK: pragmas.c:[[@LINE+1]]:{{.*}} 'interleave' pragma
COLUMNS(interleaved, "clang loop interleave_count(2)")
// CHECK: pragmas.c:[[@LINE+1]]:{{.*}} 'unroll' pragma
COLUMNS(unrolled, "unroll 4")
// CHECK: pragmas.c:[[@LINE+1]]:{{.*}} 'unroll' pragma
COLUMNS(rolled, "nounroll")
// CHECK: pragmas.c:[[@LINE+1]]:{{.*}} 'distribute' pragma
COLUMNS(distributed, "clang loop distribute(enable)")

NOINLINE void around(int steps, int n) {
#pragma nounroll
  for (int t = 0; t < steps; t++)
    // CHECK: pragmas.c:[[@LINE+1]]:{{.*}} loop nest optimized
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) a[i][j] += b[i][j];
}

#ifdef OPENMP
void shared(int count, int n, double c[][N][N]) {
#pragma omp parallel for
  for (int t = 0; t < count; t++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) c[t][i][j] *= 2;
  // OPENMP: pragmas.c:[[@LINE-4]]:{{.*}} loop nest optimized
}
#endif

int main(void) {
  int n = opaque(N);
  fill(b[0], N * N);
  scalar(n), simd(n), interleaved(n), unrolled(n), rolled(n), distributed(n), around(opaque(2), n);
  show("a", a, sizeof a);
}

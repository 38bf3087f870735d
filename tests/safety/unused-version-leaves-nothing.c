// A helper gets a new version, which inlining then makes needless: all its calls are small.
// No symbol may stay behind, or two files with the same helper would not link.
//
// RUN: %ferrite -O3 %disable=vectorizer -Rpass=ferrite-loops -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=GONE --implicit-check-not=ferrite
// RUN: %ferrite -O3 %disable=vectorizer -mllvm -ferrite-threads -c %s -o %t.o
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=GONE --implicit-check-not=ferrite
// RUN: %same %s
//
// With one call of unknown size, that version stays, and is local.
// RUN: %ferrite -O3 %disable=vectorizer,dispatch,versions -DSIZE='opaque(3)' -c %s -o %t.o
// RUN: llvm-nm %t.o | grep ferrite | FileCheck %s --check-prefix=KEPT --implicit-check-not=ferrite
// RUN: %same %s -DSIZE='opaque(3)'

#include "../support/check.h"

#ifndef SIZE
#define SIZE 3
#endif

static inline void sum_columns(int n, double *a, double *x) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) x[j] += a[i * n + j];
}

static inline void add_rows(int n, double **to, double **from) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) to[i][j] += from[i][j];
}

// GONE: T small
// KEPT: t sum_columns.ferrite
NOINLINE void small(double *a, double **to, double **from) {
  sum_columns(2, a, a + 9), sum_columns(SIZE, a, a + 12);
  add_rows(2, to, from), add_rows(3, from, to);
}

int main(void) {
  double a[18], *rows[] = {a, a + 3, a + 6, a + 9, a + 12, a + 15};
  fill(a, 18);
  small(a, rows, rows + 3);
  show("a", a, sizeof a);
}

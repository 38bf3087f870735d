// LLVM's loop vectorizer miscompiles a guarded division that all lanes share, if it gives an address. The plain
// build's inner loop is not vectorized, and the interchanged one must not be either. Without the division, it is.
//
// REQUIRES: avx2
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s -flto -fuse-ld=lld
// RUN: %ferrite -O3 -march=native -I%S/../support -Rpass=loop-vectorize -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LLVM

#include "check.h"

enum { N = 256 };
static float rows[8 * N], y[N][N], c[N][N];

// LLVM-NOT: :[[#@LINE+2]]:{{.*}} vectorized loop
NOINLINE void ring(int n, unsigned head, unsigned size) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (c[j][i] > 0) y[j][i] = rows[head % size * n + i];
}

// LLVM: :[[#@LINE+2]]:{{.*}} vectorized loop
NOINLINE void row(int n, int head) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      if (c[j][i] > 0) y[j][i] = rows[head * n + i];
}

// Before a link, LLVM unrolls the new inner loop, and the one around it takes its place.
NOINLINE void nested(int n, int m, long *restrict to, long *restrict rest, const long *restrict from,
                     const int *restrict kinds, unsigned head, unsigned size) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (kinds[j * n + i] > 0) {
        unsigned place = head % size;
        if (kinds[j * n + i] > 1) to[j * n + i] = from[place * n + i];
        else rest[j * n + i] = place;
      }
}

long wide[3][N * N];
int kinds[N * N];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * N; i++) rows[i % (8 * N)] = i, c[i / N][i % N] = i % 3;
  // CHECK: ferrite: ring:{{[0-9]+}}: optimized version ran
  ring(N, 7, 4);
  show("ring", y, sizeof y);
  // CHECK: ferrite: row:{{[0-9]+}}: optimized version ran
  row(N, 2);
  show("row", y, sizeof y);
  for (int i = 0; i < N * N; i++) wide[2][i] = i, kinds[i] = i % 7 - 2;
  // CHECK: ferrite: nested:{{[0-9]+}}: optimized version ran
  nested(opaque(200), opaque(200), wide[0], wide[1], wide[2], kinds, opaque(7), opaque(4));
  show("nested", wide, sizeof wide);
}

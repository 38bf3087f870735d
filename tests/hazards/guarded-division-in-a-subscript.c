// LLVM's loop vectorizer miscompiles a guarded division that all lanes share, if it gives an address. The plain
// build's inner loop is not vectorized, and the interchanged one must not be either. Without the division, it is.
//
// REQUIRES: avx2
// RUN: %same %s %trace | FileCheck %s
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

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N * N; i++) rows[i % (8 * N)] = i, c[i / N][i % N] = i % 3;
  // CHECK: ferrite: ring:{{[0-9]+}}: optimized version ran
  ring(N, 7, 4);
  show("ring", y, sizeof y);
  // CHECK: ferrite: row:{{[0-9]+}}: optimized version ran
  row(N, 2);
  show("row", y, sizeof y);
}

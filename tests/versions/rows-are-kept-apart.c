// Once the rows of two tables are checked, LLVM is told that they do not alias, and tests them no more.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %ferrite -O3 -march=native -I %S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
//
// IR-LABEL: define {{.*}} @add.ferrite
// IR: store <{{.*}} x double> {{.*}} !noalias

#include "check.h"

NOINLINE void add(int n, double **y, double **x) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) y[i][j] += 3 * x[i][j];
}

__attribute__((optnone)) int main(void) {
  enum { N = 512 };
  static double cells[2 * N][N], *rows[2 * N];
  fill(*cells, 2 * N * N);
  for (int i = 0; i < 2 * N; i++) rows[i] = cells[i];
  // CHECK: ferrite: add:{{[0-9]+}}: optimized version ran
  add(N, rows, rows + N);
  // CHECK: ferrite: add:{{[0-9]+}}: original ran; failed check: rows
  add(N, rows + 1, rows);
  show("cells", cells, sizeof cells);
}

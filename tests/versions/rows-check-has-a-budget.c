// Rows in either order of addresses are checked in one pass. Shuffled ones are sorted only if there is
// enough work to pay for that.
//
// RUN: %same %s %trace %disable=vectorizer | FileCheck %s

#include "check.h"

NOINLINE void add(int n, int m, double **c, double **a) {
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) c[i][j] += a[i][j];
}

// Row `i` is `step` rows after the one before it, modulo `n`.
__attribute__((optnone)) static void compare(int n, int m, int step) {
  double *data = malloc(2 * n * m * sizeof *data), **c = malloc(2 * n * sizeof *c), **a = c + n;
  fill(data, 2 * n * m);
  for (int i = 0; i < n; i++) c[i] = data + ((i + 1L) * step - 1) % n * m, a[i] = c[i] + n * m;
  add(n, m, c, a);
  show("data", data, 2 * n * m * sizeof *data);
}

int main(void) {
  // CHECK-COUNT-2: ferrite: add:{{[0-9]+}}: optimized version ran
  compare(4001, 160, 1);
  compare(4001, 160, 4000);
  // CHECK-NEXT: original ran; failed check: rows
  compare(4001, 160, 1777);
  // CHECK-NEXT: optimized version ran
  compare(401, 4000, 177);
}

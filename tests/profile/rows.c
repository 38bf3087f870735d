// Each nest has one row: its calls, the version that ran, and the check that failed with its values.
// A refused nest has its reason.
//
// RUN: %same %s -g %profile > %t.out
// RUN: FileCheck %s --check-prefixes=TABLE,PRODUCT < %t.out
// RUN: FileCheck %s --check-prefixes=TABLE,CHASE < %t.out
// RUN: %same %s | not grep "ferrite: profile"

#include "check.h"

// TABLE: ferrite: profile of {{[0-9]+}} ms
// TABLE-NEXT: ms calls nest or transfer

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // PRODUCT: {{^ *[0-9]+\.[0-9] +}}12 rows.c:[[@LINE+3]], in product: optimized
  // PRODUCT-NEXT: 9x ran {{.*}}version
  // PRODUCT-NEXT: 3x ran the original; failed check: overlap ({{[ac], [ac]}}), with {{.*}}distance = 0
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE int chase(int n, int *next, int at) {
  // CHASE: {{^ *[0-9]+\.[0-9] +}}5 rows.c:[[@LINE+1]], in chase: not vectorized: {{.+}}
  for (int i = 0; i < n; i++) next[at] ^= 1, at = next[at];
  return at;
}

int main(void) {
  enum { N = 301 };
  static double a[N * N], b[N * N], c[N * N];
  static int next[64];
  fill(a, N * N), fill(b, N * N);
  for (int call = 0; call < opaque(9); call++) product(opaque(N), (void *)c, (void *)a, (void *)b);
  show("c", c, sizeof c);
  for (int call = 0; call < opaque(3); call++) product(opaque(N), (void *)c, (void *)c, (void *)b);
  for (int call = 0; call < opaque(5); call++) printf("%d\n", chase(opaque(3000000), next, call));
}

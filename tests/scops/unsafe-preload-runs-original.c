// The nest runs a load only under a test on data, and may skip the other load of that address. Then
// nothing says that the address is valid, and the original runs.
//
// RUN: %same %s %trace %force | FileCheck %s

#include "check.h"

static double table[64][64];

NOINLINE void scale(int n, int m, double (*restrict a)[64], const double *factor) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) a[j][i] += *factor;
    if (a[i][0] > 5) a[i][1] *= *factor;
  }
}

int main(void) {
  const double half = 0.5;
  fill(&table[0][0], 64 * 64);
  // CHECK: optimized version ran
  scale(opaque(64), opaque(64), table, (double *)opaque((long)&half));
  // CHECK: original ran; failed check: preload
  scale(opaque(64), opaque(0), table, (double *)opaque(0));
  show("table", table, sizeof table);
}

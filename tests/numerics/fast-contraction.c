// Under -ffp-contract=fast the back end fuses any product that it finds beside a sum. New code keeps
// apart those that the plain build does: one that is hoisted, and one that passes through memory.
//
// RUN: %same %s %trace -ffp-contract=fast | FileCheck %s
// RUN: %same %s %trace -ffp-contract=fast-honor-pragmas | FileCheck %s

#include "check.h"

#define EACH(i, n) for (int i = 0; i < n; i++)
enum { N = 400 };

NOINLINE void hoisted(int n, double c[restrict n][n], const double *x, const double *y) {
  EACH(j, n) EACH(i, n) c[i][j] += x[j] * y[j];
}

NOINLINE void stored(int n, double c[restrict n][n], double t[restrict n][n], double a[n][n]) {
  EACH(j, n) EACH(i, n) t[i][j] = 0.3 * a[i][j];
  EACH(j, n) EACH(i, n) c[i][j] += t[i][j], t[i][j] = 0;
}

static double a[N][N], t[N][N], c[N][N];

int main(void) {
  fill(*a, N * N), fill(*c, N * N);
  // CHECK: hoisted{{.*}}: optimized version ran
  hoisted(opaque(N), c, a[0], a[1]), show("c", c, sizeof c);
  // CHECK: stored{{.*}}: optimized version ran
  stored(opaque(N), c, t, a), show("c", c, sizeof c);
}

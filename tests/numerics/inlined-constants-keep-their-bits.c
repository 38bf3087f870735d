// Inlining makes arguments constant, and LLVM then rounds otherwise: it drops a factor of one, turns
// `pow` into a product, and folds a product of constants. A guard must not change any of that.
//
// REQUIRES: avx2
// RUN: %same %s %trace -ffp-contract=fast -fno-math-errno | FileCheck %s
// RUN: %same %s %trace | FileCheck %s --check-prefix=STEP
// RUN: %same %s %trace -ffp-contract=fast -fno-math-errno '-DLINKAGE=NOINLINE' | FileCheck %s --check-prefix=APART
//
// CHECK-DAG: not optimized: LLVM rounds a multiply-add in more than one way
// CHECK-DAG: not optimized: an operand of pow may yet become a constant
// CHECK: main{{.*}}: optimized version ran
// STEP: step{{.*}}: optimized version ran
// APART: scaled{{.*}}: optimized version ran

#include "check.h"
#include <math.h>

#ifndef LINKAGE
#define LINKAGE static
#endif
#define EACH(i) for (int i = 0; i < n; i++)

LINKAGE void scaled(int n, double *c, double *a, double *b, double alpha) {
  EACH(i) EACH(j) EACH(k) c[i * n + j] += a[i * n + k] * b[k * n + j] * alpha;
}

LINKAGE void minkowski(int n, double *c, double *a, double *b, double power) {
  EACH(i) EACH(j) EACH(k) c[i * n + j] += pow(fabs(a[i * n + k] - b[k * n + j]), power);
}

// It is just too large for the plain build to inline.
LINKAGE void step(int n, double *c, double *a, double *b, double *v, double dt, double g) {
  EACH(i) EACH(j) EACH(k) c[i * n + j] += a[i * n + k] * b[k * n + j];
#define RATIO(i) v[i] = a[i + 5] * b[i + 1] / c[i]
  RATIO(0), RATIO(1), RATIO(2), RATIO(3), RATIO(4), RATIO(5), RATIO(6), RATIO(7);
  v[9] = a[300] - dt * g;
}

static double a[10000], b[10000], c[10000], v[2][10];

int main(void) {
  int n = opaque(67);
  fill(a, 10000), fill(b, 10000), a[300] = 0.0996;
  scaled(n, c, a, b, 1), scaled(n, c, b, a, -1);
  minkowski(n, c, a, b, 2), minkowski(n, c, b, a, 1);
  step(n, c, a, b, v[0], 0.01, 9.81), step(n, c, a, b, v[1], 0.001, 1.62);
  show("c", c, sizeof c), show("v", v, sizeof v);
}

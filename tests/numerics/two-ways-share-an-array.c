// LLVM rounds a complex update in one way in vectors, and in another in scalars. If its array escaped, it
// would get a run-time check, and run in scalars for more sizes. So no new code may take that array.
//
// REQUIRES: avx2
// RUN: %same %s -ffp-contract=fast -march=x86-64-v3 %trace | FileCheck %s

#include "check.h"

enum { N = 400 };
double sums[N], *target = sums, out[N * N];
static double shared[N];

#define UPDATE(from)                                                                               \
  double *to = target;                                                                             \
  for (int i = 0; i < n; i++) {                                                                    \
    double a = from[2 * (i * step)], b = from[2 * (i * step) + 1];                                 \
    to[2 * i] += w * a - v * b, to[2 * i + 1] += w * b + v * a;                                    \
  }
#define GROW(from)                                                                                 \
  for (int i = 0; i < n; i++) {                                                                    \
    double q = __builtin_fabs(from[2 * i]) + 1;                                                    \
    while (q < 100) q = q * w + 1 / q;                                                             \
    out[i] = q;                                                                                    \
  }

NOINLINE void from_static(int n, int step, double w, double v) { UPDATE(shared) }

// CHECK-DAG: :[[@LINE+1]]:{{.*}} not vectorized: LLVM rounds a multiply-add in more than one way
NOINLINE void grow_static(int n, double w) { GROW(shared) }

// CHECK-DAG: :[[@LINE+2]]:{{.*}} loop vectorized
// CHECK-DAG: ferrite: grow_other:{{[0-9]+}}: optimized version ran
NOINLINE void grow_other(int n, double w) { GROW(sums) }

static void inlined(int n, double *u, double *o) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: LLVM rounds a multiply-add in more than one way
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) o[j * n + i] += u[i] + u[j];
}

NOINLINE void from_local(int n, int step, double w, double v) {
  double local[N];
  for (int i = 0; i < N; i++) local[i] = __builtin_cos(i);
  UPDATE(local)
  inlined(n / 2, local, out);
}

__attribute__((optnone)) int main(void) {
  for (int n = 1; n <= 70; n++) {
    fill(sums, N);
    for (int i = 0; i < N; i++) shared[i] = sums[i] / 3;
    from_static(n, 1, 1.2345, 0.713), show("static", sums, sizeof sums);
    from_local(n, 1, 1.2345, 0.713), show("local", sums, sizeof sums);
    grow_static(n, 1.2345), grow_other(n, 1.2345), show("out", out, N * sizeof *out);
  }
}

// New code raises no exception on account of an operation that the source does not perform, and
// still raises those of the source.
//
// RUN: %same %s %trace | FileCheck %s --implicit-check-not="original ran"
// RUN: %same %s %trace -ffp-contract=off | FileCheck %s --implicit-check-not="original ran"
// RUN: %if avx2 %{ %same %s %trace -march=x86-64-v3 | FileCheck %s %}
// RUN: %if x86_64 %{ %same %s %trace -march=x86-64 | FileCheck %s %}
// RUN: %if runs-aarch64 %{ %same %s %trace %aarch64 %always-fused | FileCheck %s %}
// RUN: %same %s %trace %libomp -Xclang -mllvm -Xclang -ferrite-threads %force | FileCheck %s

#include "check.h"
#include <fenv.h>

#define EACH(i, n) for (int i = 0; i < n; i++)
#define NEST(name) NOINLINE void name(int n, double c[n][n], double a[n][n], double b[n][n])

NEST(edges) {
  EACH(i, n) EACH(j, n) EACH(k, n) c[i][j] += a[i][k] / b[k][j];
}

NEST(triangle) {
  EACH(i, n) EACH(j, i) EACH(k, n) c[i][j] += a[i][k] * b[k][j];
}

NEST(min_plus) {
  EACH(i, n) EACH(j, n) EACH(k, n) {
    double path = a[i][k] + b[k][j];
    c[i][j] = path < c[i][j] ? path : c[i][j];
  }
}

NEST(guarded) {
  EACH(j, n) EACH(i, n) if (b[i][j] != 0) c[i][j] = a[i][j] / b[i][j];
}

NEST(chosen) {
  double u = a[0][0];
  EACH(j, n) EACH(i, n) c[i][j] = b[i][j] != 0 ? u / b[i][j] : 0;
}

NEST(off_diagonal) {
  EACH(i, n) EACH(j, n) if (i != j) c[0][i] += a[j][i] / (b[0][i] - b[0][j]);
}

enum { N = 259 };
static double a[N][N], b[N][N], c[N][N];

__attribute__((optnone)) static void reset(void) {
  EACH(i, N) EACH(j, N) a[i][j] = 1 + (i + j) % 3, b[i][j] = 1 + j, c[i][j] = 1;
}

__attribute__((optnone)) static void run(void (*nest)(int, double[][N], double[][N], double[][N])) {
  feclearexcept(FE_ALL_EXCEPT);
  nest(N, c, a, b);
  int flags = fetestexcept(FE_ALL_EXCEPT);
  // The plain build may raise more.
  fprintf(stderr, "raised:%s%s%s%s.\n", flags & FE_INVALID ? " invalid" : "",
          flags & FE_DIVBYZERO ? " division" : "", flags & FE_OVERFLOW ? " overflow" : "",
          flags & FE_INEXACT ? " inexact" : "");
  show("c", c, sizeof c);
  reset();
}

__attribute__((optnone)) int main(void) {
  reset();
  // CHECK: ferrite: edges{{.*}}: optimized version ran
  // CHECK-NEXT: raised: inexact.
  run(edges);
  // A true division by zero, in the last thread's rows.
  // CHECK: ferrite: edges{{.*}}: optimized version ran
  // CHECK-NEXT: raised: division inexact.
  b[N - 1][N - 1] = 0, run(edges);
  // Only above the diagonal would these two meet.
  // CHECK: ferrite: triangle{{.*}}: optimized version ran
  // CHECK-NEXT: raised: inexact.
  a[2][0] = 0x1p600, b[0][3] = 0x1p600, run(triangle);
  // CHECK: ferrite: triangle{{.*}}: optimized version ran
  // CHECK-NEXT: raised:.
  a[2][0] = 0, b[0][3] = __builtin_inf(), run(triangle);
  // CHECK: ferrite: min_plus{{.*}}: optimized version ran
  // CHECK-NEXT: raised:.
  a[5][5] = __builtin_inf(), run(min_plus);
  // CHECK: ferrite: guarded{{.*}}: optimized version ran
  // CHECK-NEXT: raised: inexact.
  b[7][9] = 0, run(guarded);
  // CHECK: ferrite: chosen{{.*}}: optimized version ran
  // CHECK-NEXT: raised: inexact.
  b[7][9] = 0, run(chosen);
  // CHECK: ferrite: off_diagonal{{.*}}: optimized version ran
  // CHECK-NEXT: raised: inexact.
  run(off_diagonal);
}

// A test on data around an inner loop is made for all iterations first. If it always passes, the nest
// runs without it.
//
// RUN: %same %s %trace %disable=vectorizer | FileCheck %s
// RUN: %same %s %trace %disable=vectorizer,presumptions | not grep 'register kernel'
// RUN: %same %s %force

#include "../loops/Inputs/arrays.h"

#define EACH(i) for (int i = 0; i < n; i++)

NOINLINE void sparse(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  EACH(i) EACH(k) {
    if (a[i][k] == 0) continue;
    EACH(j) c[i][j] += a[i][k] * b[k][j];
  }
}

// It tests what it has computed.
NOINLINE void fed_back(int n, double c[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized: a branch on data
  EACH(i) EACH(k) if (c[i][k] > 0) EACH(j) c[i][j] += 1e-3 * b[k][j];
}

// Only a test that passes shows that there is a scale.
NOINLINE void scaled(int n, double c[restrict n][n], double a[n][n], double b[n][n], double *scale) {
  EACH(i) EACH(k) if (a[i][k] > 5) EACH(j) c[i][j] += *scale * a[i][k] * b[k][j];
}

__attribute__((optnone)) int main(void) {
  enum { N = 150 };
  static double a[N][N], b[N][N];
  for (int at = 0; at < N * N; at++) a[0][at] = 1 + at % 7 / 3.0, b[0][at] = at % 11 / 7.0;
  // CHECK: ferrite: sparse:{{[0-9]+}}: optimized version ran
  COMPARE(sparse(N, C, a, b));
  // CHECK-NEXT: original ran; failed check: branch
  a[N - 1][N - 1] = 0, b[N - 1][0] = __builtin_inf();
  COMPARE(sparse(N, C, a, b));
  // CHECK-NEXT: original ran; failed check: overlap
  COMPARE(sparse(N, C, C, A));
  COMPARE(fed_back(N, C, B));
  COMPARE(scaled(N, C, a, b, NULL));
}

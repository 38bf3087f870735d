// A type that no vector holds may be reordered, but gets no register kernel.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force | FileCheck %s --implicit-check-not="register kernel"

#include "check.h"

enum { N = 41 };
long double a[N][N], c[N][N];

NOINLINE void square(int n) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
}

int main(void) {
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = next_number() / 1013.0L;
  // CHECK: ferrite: square:{{[0-9]+}}: optimized version ran
  square(N);
  for (int i = 0; i < N * N; i++) printf("%La\n", c[i / N][i % N]);
}

// A vector loop takes the place of a version that expands scalars, unless its own check would fail.
//
// REQUIRES: x86_64
// RUN: %ferrite -O3 -march=x86-64-v4 -I %S/../support -Rpass=ferrite -c %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s
// RUN: %same %s %trace | FileCheck %s --check-prefix=RAN --implicit-check-not="original ran"

#include "../loops/Inputs/arrays.h"

#define REFLECT(v)                                                                                 \
  for (int j = k + 1; j < n; j++) {                                                                \
    double t = 0;                                                                                  \
    for (int i = k; i < m; i++) t += v * a[i * n + j];                                             \
    t = -t / 1000;                                                                                 \
    for (int i = k; i < m; i++) a[i * n + j] += t * v;                                             \
  }

NOINLINE void by_vector(int m, int n, int k, double *a, const double *v) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} in place of the nest's other version
  REFLECT(v[i])
}

// The range of column `k` holds the other columns.
NOINLINE void by_own_column(int m, int n, int k, double *a) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} optimized: scalars expanded
  REFLECT(a[i * n + k])
}

int main(void) {
  // RAN: ferrite: by_vector:{{[0-9]+}}: optimized version ran
  COMPARE(by_vector(190, 203, 3, A, B));
  // RAN: ferrite: by_own_column:{{[0-9]+}}: optimized version ran
  COMPARE(by_own_column(190, 203, 3, A));
}

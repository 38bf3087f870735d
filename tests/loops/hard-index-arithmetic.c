// Indices that would overwhelm isl, or Ferrite's own numbers, are kept from both.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not='internal error'

void long_numbers(int n, int m, float *a, float *c) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it needs more than the work quota
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) c[i * n + j] = a[(99991 * i + 17 * j) % 61];
}

void large_divisor(int n, int m, float *a, float *c) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a subscript is not an affine
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) c[i * n + j] = a[(1000 * i + j) % 1000003];
}

void product_of_counters(unsigned n, double *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: scalars expanded
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = 0; j < n; j++) {
      unsigned long next = i * j;
      for (unsigned k = 0; k < n; k++) out[(unsigned long)k * n + j] += next++;
    }
}

void high_degree(int n, int m, double a[n][n][n][n][n][n][n][n][n][n][n][n][n][n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a subscript is not an affine
  for (int j = 0; j < m; j++)
    for (int i = 0; i < m; i++) a[i][0][0][0][0][0][0][0][0][0][0][0][0][0][j] += 1;
}

// Nests that look like those of a transformation, and would give other results under it.
//
// RUN: %same %s -march=native | FileCheck %s
// RUN: %same %s %force

#include "Inputs/arrays.h"

typedef unsigned __attribute__((aligned(1), may_alias)) word;

// The element changes while the sum is still in use, so the sum cannot live there.
NOINLINE void sum_outlives_element(int n, double a[n][n], double b[n][n], double *x, double *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: scalars expanded
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += b[i][k] * b[k][j];
      a[i][j] = sum;
      for (int k = 0; k < 3; k++) y[k] += sum, a[i][j] += x[k];
    }
}

// Carries make additions to overlapping words depend on their order.
NOINLINE void overlapping_sums(int n, unsigned a[n][n], char *bytes) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) *(word *)(bytes + i) += a[j][i];
}

// Half of each load is of the last step's store, which therefore cannot wait.
NOINLINE void straddling_load(int n, unsigned a[n][n], unsigned b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = *(word *)((char *)&a[i][j] - 2) * 3 + b[i][j] / 7;
}

// Each element is written from another lane in each step.
NOINLINE void sliding_strip(int n, double c[n][n], double a[n][n], double *x, double *y) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (j >= i && j < i + 8) y[n - j] = x[i] / x[j];
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
    }
}

int main(void) {
  COMPARE(sum_outlives_element(101, A, B, C, D));
  COMPARE(overlapping_sums(199, A, B));
  COMPARE(straddling_load(199, A, B));
  COMPARE(sliding_strip(41, A, B, C, D));
}

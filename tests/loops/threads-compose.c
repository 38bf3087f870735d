// Threads share time tiles, wavefronts, the panels of factorizations and the blocks of interval tables.
//
// DEFINE: %{threads} = -Xclang -mllvm -Xclang -ferrite-threads %libomp
// RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive %same %s %trace %{threads} | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive %same %s %force -march=native %{threads}

#define CAPACITY (700 * 700)
#include "Inputs/arrays.h"

#define INSIDE for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)

NOINLINE void jacobi(int steps, int n, double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed and tiled in time, shared among threads
  for (int t = 0; t < steps; t++) {
    INSIDE b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4;
    INSIDE a[i][j] = b[i][j];
  }
}

NOINLINE void seidel(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: skewed, {{.*}} shared among threads
  INSIDE a[i][j] = (a[i - 1][j + 1] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 5;
}

NOINLINE void eliminate(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: blocked in stages, {{.*}} shared among threads
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= 1000 + a[k][k];
      for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
    }
}

NOINLINE void intervals(int n, int t[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: blocked in stages, {{.*}} shared among threads
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i + 1; k < j; k++) t[i][j] |= t[i][k] & t[k + 1][j] >> 1;
}

// The copies of the row last for one strip, so its loops stay together.
NOINLINE void through_row(int n, double a[n][n], double b[n][n], double c[n][n], double *row) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: temporary array expanded, {{.*}} shared among threads
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++) row[j] += a[i][k] * b[k][j];
    }
    for (int j = 0; j < n; j++) c[i][j] = row[j];
  }
}

// Each row starts from the end of the last.
NOINLINE void snake(int n, double a[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized
  INSIDE a[i][j] = (a[i][j - 1] + a[i - 1][n - 2]) / 3;
}

int main(void) {
  // CHECK: ferrite: jacobi:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: seidel:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: eliminate:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: intervals:{{[0-9]+}}: optimized version ran
  for (int n = 699; n >= 0; n -= n > 3 ? 348 : 1) {
    COMPARE(jacobi(opaque(35), n, A, B));
    COMPARE(seidel(n, A));
    COMPARE(eliminate(n, A));
    COMPARE(intervals(n, A));
    COMPARE(through_row(n / 3, A, B, C, D));
    COMPARE(snake(n, A));
  }
}

// A row that each iteration fills anew is expanded, and ends with the last iteration's values.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force -march=native

#include "Inputs/arrays.h"

NOINLINE void in_place(int n, int m, double a[n][m], double b[m][m], double *row) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized: temporary array expanded, {{.*}} register kernel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) {
      row[j] = 0;
      for (int k = 0; k < m; k++) row[j] += a[i][k] * b[k][j];
    }
    for (int j = 0; j < m; j++) a[i][j] = row[j];
  }
}

// The last element comes from the iteration before.
NOINLINE void filled_in_part(int n, int m, double a[n][m], double b[m][m], double *row) {
  // CHECK-NOT: temporary array expanded
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m - 1; j++) row[j] = 0;
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++) row[j] += a[i][k] * b[k][j];
    for (int j = 0; j < m; j++) a[i][j] = row[j];
  }
}

int main(void) {
  // CHECK: ferrite: in_place:{{[0-9]+}}: optimized version ran
  for (int n = 199; n >= 0; n -= n > 3 ? 98 : 1)
    for (int m = 101; m >= -1; m -= 34) {
      COMPARE(in_place(n, m < 0 ? 0 : m, A, B, C));
      COMPARE(filled_in_part(n, m < 0 ? 0 : m, A, B, C));
    }
}

// While a function is being changed, a copy of it is kept outside the module. That copy is no caller.
//
// RUN: %same %s %trace -march=native | FileCheck %s

#include "check.h"

#define COLUMNS for (int j = 0; j < 512; j++) for (int i = 0; i < n; i++)

void halve(int depth, int n, double (*restrict a)[512], double (*restrict c)[512]) {
  // CHECK: :[[@LINE+1]]:{{.*}} optimized
  COLUMNS a[i][j] = a[i][j] * 3 + 1;
  if (depth) halve(depth - 1, n / 2, a, c);
  // CHECK: :[[@LINE+1]]:{{.*}} optimized
  COLUMNS c[i][j] = a[i][j] * 0.7 + 1;
}

int main(void) {
  // CHECK: ferrite: halve:{{[0-9]+}}: optimized version ran
  static double a[300][512], c[300][512];
  fill(a[0], 300 * 512);
  halve(opaque(3), opaque(300), a, c);
  show("c", c, sizeof c);
}

// Code that may read the floating-point flags keeps its order.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

#pragma STDC FENV_ACCESS ON

void copy(int n, double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: the function uses the floating-point environment
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = b[i][j];
}

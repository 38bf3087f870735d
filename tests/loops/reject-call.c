// The remark names a call with unknown effects and gives its line. A pure intrinsic is modelled.
//
// RUN: %ferrite -O3 -Rpass=ferrite -Rpass-missed=ferrite -fno-caret-diagnostics -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s

double unknown(double);

void direct(int n, double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls 'unknown', whose effects are not modelled (line [[@LINE+2]])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = unknown(a[i][j]);
}

void indirect(int n, double a[n][n], double (*function)(double)) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls an unknown function or inline assembly
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = function(a[i][j]);
}

void harmless(int n, double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] = __builtin_fabs(b[i][j]);
}

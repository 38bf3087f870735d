// A test on data may guard a store. It may guard a loop only if its outcome is presumed.
//
// RUN: %same %s %trace %disable=presumptions | FileCheck %s
// RUN: %same %s %force

#include "Inputs/arrays.h"

NOINLINE void positive(int n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}loops interchanged
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (a[i][j] > 0) c[i][j] += a[i][j];
}

NOINLINE void skip_columns(int n, double c[n][n], double a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: a branch on data controls a loop
  for (int j = 0; j < n; j++)
    if (a[0][j] > 0)
      for (int i = 0; i < n; i++) c[i][j] += a[i][j];
}

int main(void) {
  // CHECK: ferrite: positive:{{[0-9]+}}: optimized version ran
  COMPARE(positive(191, C, A));
  COMPARE(skip_columns(191, C, A));
}

// Global arrays of constant size get a kernel. Tiny ones are left alone.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

double a[131][137], b[137][139], c[131][139];

NOINLINE void product(void) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < 131; i++)
    for (int j = 0; j < 139; j++)
      for (int k = 0; k < 137; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void corner(void) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: its loops are too short to gain
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      for (int k = 0; k < 4; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  fill((double *)a, 131 * 137), fill((double *)b, 137 * 139);
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  product(), corner();
  show("c", c, sizeof c);
}

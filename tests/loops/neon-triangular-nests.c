// NEON has no masked instructions, yet a kernel on a triangle leaves the other triangle alone.
//
// REQUIRES: runs-aarch64
// RUN: %same %s %aarch64 %trace -DELEMENT=double %always-fused | FileCheck %s
// RUN: %same %s %aarch64 %trace -DELEMENT=float %always-fused | FileCheck %s
// RUN: %same %s %aarch64 %trace -DELEMENT=float -ffp-contract=off | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void lower_result(int n, ELEMENT c[n][n], ELEMENT a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[j][k];
}

NOINLINE void upper_operand(int n, ELEMENT c[n][n], ELEMENT a[n][n], ELEMENT b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = i; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void in_place(int n, ELEMENT b[n][n], ELEMENT a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = i + 1; k < n; k++) b[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // CHECK: ferrite: lower_result:{{[0-9]+}}: optimized version ran
  COMPARE(lower_result(67, C, A));
  // CHECK: ferrite: upper_operand:{{[0-9]+}}: optimized version ran
  COMPARE(upper_operand(67, C, A, B));
  // CHECK: ferrite: in_place:{{[0-9]+}}: optimized version ran
  COMPARE(in_place(67, B, A));
}

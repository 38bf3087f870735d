// A product in the order k, j, i gets a register kernel. An update in place does not.
//
// RUN: %same %s %trace | FileCheck %s

#include "Inputs/arrays.h"

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel with 2 packed operands
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) c[i][j] += a[i][k] * b[k][j];
}

NOINLINE void in_place(int n, double c[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: index set split{{;| \[}}
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) c[i][j] = c[i][j] / 2 + c[k][i] * c[j][k] / 4;
}

int main(void) {
  // CHECK: ferrite: product:{{[0-9]+}}: optimized version ran
  COMPARE(product(67, C, A, B));
  COMPARE(in_place(67, C));
}

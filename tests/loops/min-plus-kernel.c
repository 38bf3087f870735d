// A kernel is made of the statement's own operations: here a minimum of sums. Floyd-Warshall has the
// same statement, but its dependences allow none.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#define ELEMENT float
#include "Inputs/arrays.h"

static inline float least(float x, float y) { return x < y ? x : y; }

NOINLINE void min_plus(int n, float c[n][n], float a[n][n], float b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] = least(c[i][j], a[i][k] + b[k][j]);
}

NOINLINE void floyd_warshall(int n, float c[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: index set split{{;| \[}}
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] = least(c[i][j], (c[i][k] + c[k][j]) / 2);
}

int main(void) {
  // CHECK: ferrite: min_plus:{{[0-9]+}}: optimized version ran
  COMPARE(min_plus(71, C, A, B));
  COMPARE(floyd_warshall(71, C));
}

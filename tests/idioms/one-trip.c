// LLVM turns the counter of a loop of one trip into a flag. That, and a flag for a loop's first
// iteration, are affine tests.
//
// RUN: %same %s %trace | FileCheck %s

#include <stdbool.h>

#define CAPACITY (200 * 200)
#include "../loops/Inputs/arrays.h"

#define BLOCK 1

NOINLINE void blocked(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= n - BLOCK; j += BLOCK)
      for (int k = 0; k < n; k++)
        for (int l = 0; l < BLOCK; l++) c[i][j + l] += a[i][k] * b[k][j + l];
}

NOINLINE void flagged(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      bool first = true;
      for (int k = 0; k < n; k++, first = false) {
        if (first) c[i][j] = 0;
        c[i][j] += a[i][k] * b[k][j];
      }
      if (first) c[i][j] = 1;
    }
}

// The flag depends on data.
NOINLINE void until_positive(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-NOT: :[[@LINE+1]]:{{.*}} register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      bool first = true;
      for (int k = 0; k < n; k++, first = first && c[i][j] < 0) {
        if (first) c[i][j] = 0;
        c[i][j] += a[i][k] * b[k][j];
      }
    }
}

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: blocked:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: flagged:{{[0-9]+}}: optimized version ran
  for (int n = 194; n >= 0; n -= 97) {
    COMPARE(blocked(n, C, A, B));
    COMPARE(flagged(n, C, A, B));
    COMPARE(until_positive(n, C, A, B));
  }
}

// UBSan's checks are calls, so a nest that has them is left alone and its overflow is reported.
//
// RUN: %same %s %trace -fsanitize=undefined | FileCheck %s

#include "check.h"

NOINLINE void scale(int n, int a[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: it calls '__ubsan_handle_
  for (int j = 0; j < n; j++)
    // CHECK: :[[@LINE+1]]:{{.*}} runtime error: signed integer overflow
    for (int i = 0; i < n; i++) a[i][j] *= 3;
}

int main(void) {
  static int a[150][150];
  a[7][9] = INT32_MAX;
  scale(150, a);
  show("a", a, sizeof a);
}

// LLVM 22 folds a selection of a masked load into a new load, past any store between them.
//
// REQUIRES: avx2
// RUN: %same %s %force %trace -march=x86-64-v3 %disable=scops | FileCheck %s

#define ELEMENT int
#include "../loops/Inputs/arrays.h"

NOINLINE void take(int n, int (*restrict a)[n], int (*restrict b)[n], int (*restrict wanted)[n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      int old = 0;
      if (wanted[i][j] & 2) old = a[i][j], a[i][j] = 1;
      b[i][j] = old;
    }
}

NOINLINE void take_all(int n, int (*restrict a)[n], int *restrict b, int *restrict wanted) {
  for (int j = 0; j < n; j++) {
    int old = 0;
    if (wanted[j] & 2) {
      old = a[0][j];
      for (int i = 0; i < n; i++) a[i][j] = 1;
    }
    b[j] = old;
  }
}

int main(void) {
  // CHECK: ferrite: take:{{[0-9]+}}: optimized version ran
  COMPARE(take(70, A, B, C));
  // CHECK: ferrite: take_all:{{[0-9]+}}: optimized version ran
  COMPARE(take_all(70, A, B, C));
}

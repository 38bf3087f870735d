// What is assumed of a value under one branch says nothing about it under another.
//
// RUN: %same %s %force %trace | FileCheck %s
// CHECK: original ran; failed check: overflow
// CHECK: optimized version ran

#include "check.h"

int limit;
float out[64][64];

NOINLINE void mark(int n, int k) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (j < k) {
        int small = limit;
        __builtin_assume((unsigned)small < 16);
        if (i < small) out[i][j] = 1;
      } else if ((unsigned)(i + 8) < (unsigned)limit) {
        out[i][j] += 2;
      }
}

int main(void) {
  limit = -1;
  mark(opaque(64), opaque(0));
  limit = 12;
  mark(opaque(64), opaque(5));
  show("out", out, sizeof out);
}

// An offset that only the linker knows is no fixed field, so the fill is not cut into parts.
//
// RUN: %same %s | FileCheck %s --implicit-check-not=split:
// CHECK: became a constant global

#include "check.h"

#include <string.h>

extern char absent __attribute__((weak));

NOINLINE int pick(int i, int j, int x) {
  int squares[4];
  for (int n = 0; n < 4; n++) squares[n] = n * n;
  struct {
    char head[128];
    int table[16];
  } s;
  memset(&s, 1, sizeof s);
  memset(s.head + (long)&absent, 7, 24);
  s.table[i & 15] = x;
  return s.table[j & 15] + squares[i];
}

int main(void) { printf("%x\n", pick(opaque(1), opaque(2), opaque(3))); }

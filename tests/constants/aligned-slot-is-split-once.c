// A part keeps its alignment through padding, which is no reason to split it again. The rest of the
// slot goes without a remark of its own.
//
// RUN: %same %s -g | FileCheck %s --implicit-check-not=split: --implicit-check-not=deleted
// CHECK: 's' (1152 bytes) split: only 32 bytes are indexed at run time

#include "check.h"

struct aligned {
  int mode, unused[256 + 23], table[8];
};

NOINLINE int pick(int i, int j, int x) {
  _Alignas(128) struct aligned s = {0};
  s.table[i & 7] = x;
  return s.table[j & 7] + s.mode;
}

int main(void) { printf("%d %d\n", pick(opaque(1), 1, 5), pick(opaque(1), 2, 5)); }

// A multiply-add of forwarded constants rounds as the target would: once with FMA, else twice.
//
// REQUIRES: avx2
// RUN: %same %s -march=x86-64 | FileCheck %s
// RUN: %t.ferrite | FileCheck %s --check-prefix=APART
// RUN: %same %s -march=x86-64-v3 | FileCheck %s
// RUN: %t.ferrite | FileCheck %s --check-prefix=FUSED
// RUN: %same %s -march=x86-64-v3 -ffp-contract=off | FileCheck %s
// RUN: %t.ferrite | FileCheck %s --check-prefix=APART

#include "Inputs/observe.h"

struct factors {
  double a, b, c;
  FIELDS
  unsigned table[16];
};

NOINLINE void multiply_add(unsigned i, double addend) {
  // CHECK: loads of {{.*}} replaced by constants
  struct factors s = {0};
  s.a = 1 + 0x1p-30, s.b = 1 - 0x1p-30, s.c = -1;
  SET_FIELDS
  s.table[i & 15] = i;
  observe(SUM);
  // APART: 0x0p+0 0x0p+0
  // FUSED: -0x1p-60 -0x1p-60
  printf("%a %a\n", s.a * s.b + addend, s.a * s.b + s.c);
  OBSERVE_TABLE(i);
}

int main(void) { multiply_add(opaque(3), opaque(-1)); }

// A product of two constants that Ferrite has forwarded is fused, as it is in the plain build.
//
// REQUIRES: avx2
// RUN: %same %s -ffp-contract=fast | FileCheck %s
// RUN: %t.ferrite | FileCheck %s --check-prefix=FUSED

#include "../constants/Inputs/observe.h"

struct factors {
  double a, b;
  FIELDS
  unsigned table[16];
};

NOINLINE void multiply_add(unsigned i, double addend) {
  // CHECK: loads of {{.*}} replaced by constants
  struct factors s = {0};
  s.a = 1 + 0x1p-30, s.b = 1 - 0x1p-30;
  SET_FIELDS
  s.table[i & 15] = i;
  observe(SUM);
  // FUSED: -0x1p-60
  printf("%a\n", s.a * s.b + addend);
  OBSERVE_TABLE(i);
}

int main(void) { multiply_add(opaque(3), opaque(-1)); }

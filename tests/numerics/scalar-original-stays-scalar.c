// LLVM leaves a loop of at most seven steps scalar. Beside a vector loop it starts elsewhere, and LLVM would
// then convert in all lanes. That original runs when a trap is enabled.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force %disable=scops -march=x86-64 | FileCheck %s
// RUN: %ferrite -O3 -march=x86-64 -I%S/../support %force %disable=scops -Rpass=loop-vectorize -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LLVM --allow-empty

#define _GNU_SOURCE
#include "check.h"
#include <fenv.h>

static double a[8];

// LLVM-NOT: vectorized loop
NOINLINE unsigned mix(int n) {
  unsigned all = 0;
  for (int k = n & 7; k-- > 0;) all ^= a[k] > -1 && a[k] < 0x1p32 ? (unsigned)a[k] : 0;
  return all;
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 8; i++) a[i] = 0x1p31 + i;
  // CHECK: optimized version ran
  printf("%u\n", mix(7));
  feenableexcept(FE_INVALID);
  // CHECK: original ran; failed check: traps
  printf("%u\n", mix(7));
}

// A table that a loop fills is constant only if LLVM unrolls the loop fully.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @short_loop(
// STOCK-LABEL: define {{.*}} @short_loop(
NOINLINE void short_loop(unsigned i) {
  // REMARK: 'squares' (64 bytes) became a constant global for 1 read
  // CHECK-NOT: = alloca
  // STOCK: alloca
  unsigned squares[16];
  for (unsigned n = 0; n < 16; n++) squares[n] = n * n;
  observe(squares[i & 15]);
}

// CHECK-LABEL: define {{.*}} @long_loop(
// STOCK-LABEL: define {{.*}} @long_loop(
NOINLINE void long_loop(unsigned i) {
  // REMARK-NOT: became a constant global
  // CHECK: alloca
  unsigned squares[4096];
  for (unsigned n = 0; n < 4096; n++) squares[n] = n * n;
  observe(squares[i & 4095]);
}

int main(void) {
  TRY(short_loop);
  TRY(long_loop);
}

// The indexed member gets its own slot, and the other fields go to registers.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @split(
// STOCK-LABEL: define {{.*}} @split(
NOINLINE void split(unsigned i) {
  // REMARK: 's' (1272 bytes) split: only 64 bytes are indexed at run time
  // CHECK: alloca [64 x i8]
  // CHECK-NOT: = alloca
  // STOCK: alloca %struct.settings
  struct settings s = {.mode = opaque(i), .table = {1, 2, 3}};
  SET_FIELDS
  s.table[i & 15] = i;
  observe(SUM + s.mode);
  OBSERVE_TABLE(i);
  // CHECK: ret void
}

// CHECK-LABEL: define {{.*}} @indexed_throughout(
// STOCK-LABEL: define {{.*}} @indexed_throughout(
NOINLINE void indexed_throughout(unsigned i) {
  // REMARK-NOT: split:
  // CHECK: alloca %struct.settings
  struct settings s = {INITIAL_FIELDS};
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  observe(SUM);
  observe(((unsigned char *)&s)[opaque(i * 4)]);
}

int main(void) {
  TRY(split);
  TRY(indexed_throughout);
}

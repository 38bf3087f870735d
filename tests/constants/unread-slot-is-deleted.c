// Once its loads are constants, a slot goes, and its stores with it.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @unread(
// STOCK-LABEL: define {{.*}} @unread(
NOINLINE void unread(unsigned i) {
  // REMARK: 's' (1272 bytes) deleted, since nothing reads it
  // CHECK-NOT: {{= alloca|store }}
  // STOCK: alloca
  struct settings s = {INITIAL_FIELDS};
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  observe(SUM);
}

// CHECK-LABEL: define {{.*}} @still_read(
// STOCK-LABEL: define {{.*}} @still_read(
NOINLINE void still_read(unsigned i) {
  // CHECK: alloca
  struct settings s = {INITIAL_FIELDS};
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(unread);
  TRY(still_read);
}

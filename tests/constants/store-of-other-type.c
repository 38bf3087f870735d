// With strict aliasing, a store at any index leaves the fields of other types known.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK
// RUN: %same %s -fno-strict-aliasing | FileCheck %s --check-prefix=LAX

#include "Inputs/observe.h"

struct weighted {
  FIELDS
  float table[16];
};

// CHECK-LABEL: define {{.*}} @other_type(
// STOCK-LABEL: define {{.*}} @other_type(
NOINLINE void other_type(unsigned i) {
  // REMARK-DAG: remark: 300 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct weighted s = {0};
  SET_FIELDS
  s.table[opaque(i & 15)] = i;
  // LAX: not forwarded: {{.*}} may overwrite
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

int main(void) {
  TRY(other_type);
}

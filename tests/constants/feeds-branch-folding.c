// A branch on a setting folds, and the store on its dead side blocks nothing.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

OPAQUE void slow_path(void) { puts("slow"); }

// CHECK-LABEL: define {{.*}} @folded(
// STOCK-LABEL: define {{.*}} @folded(
NOINLINE void folded(unsigned i) {
  // REMARK-DAG: remark: {{[0-9]+}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {0};
  s.mode = 2;
  SET_FIELDS
  s.table[i & 15] = i;
  // CHECK-NOT: {{br i1|@slow_path}}
  // STOCK: @slow_path
  if (s.mode != 2) slow_path(), s.table[opaque(0)] = 1;
  // CHECK: @observe(i64 noundef 74850)
  observe(SUM);
  OBSERVE_TABLE(i);
}

// CHECK-LABEL: define {{.*}} @kept(
// STOCK-LABEL: define {{.*}} @kept(
NOINLINE void kept(unsigned i) {
  struct settings s = {.mode = i & 3};
  s.table[i & 15] = i;
  // CHECK: @slow_path
  if (s.mode != 2) slow_path();
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(folded);
  TRY(kept);
}

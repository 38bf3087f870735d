// Where paths merge, a field is constant only if each path brings the same value.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @agree(
// STOCK-LABEL: define {{.*}} @agree(
NOINLINE void agree(unsigned i) {
  // REMARK-DAG: remark: {{30[01]}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {INITIAL_FIELDS};
  if (i & 1) s.mode = 5, s.table[i & 15] = opaque(1);
  else s.table[i >> 1 & 15] = i, observe(i), s.mode = 5;
  // CHECK: @observe(i64 noundef 74855)
  // STOCK-NOT: @observe(i64 noundef 74855)
  observe(SUM + s.mode);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @disagree(
NOINLINE void disagree(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  if (i & 1) s.mode = 5, s.table[i & 15] = opaque(1);
  else s.table[i >> 1 & 15] = i, s.mode = 6;
  // CHECK: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef %
  observe(s.mode);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(agree);
  TRY(disagree);
}

// A copy of another slot holds what that slot held at the time of the copy.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @copy(
// STOCK-LABEL: define {{.*}} @copy(
NOINLINE void copy(unsigned i) {
  struct settings original = {.mode = 2, INITIAL_FIELDS};
  original.table[i & 15] = i;
  // REMARK-DAG: remark: {{30[01]}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = original;
  original.mode = 3;
  s.table[i >> 1 & 15] = 1;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 2)
  observe(s.mode);
  // CHECK: @observe(i64 noundef 3)
  observe(original.mode);
  // CHECK: @observe(i64 noundef %
  observe(original.table[i >> 2 & 15]);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @copy_of_unknown(
NOINLINE void copy_of_unknown(unsigned i) {
  struct settings original = {INITIAL_FIELDS};
  ((unsigned char *)&original)[i] = 0;
  struct settings s = original;
  s.table[i & 15] = 1;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(copy);
  TRY(copy_of_unknown);
}

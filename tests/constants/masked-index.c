// A store at a masked index blocks what the mask lets it reach, to the last element.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @within(
// STOCK-LABEL: define {{.*}} @within(
NOINLINE void within(unsigned i) {
  // REMARK-DAG: remark: 302 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {INITIAL_FIELDS .table[8] = 8, .last = 9};
  s.table[i & 7] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 9)
  observe(s.last);
  // CHECK: @observe(i64 noundef 8)
  observe(s.table[8]);
  // CHECK: @observe(i64 noundef %
  observe(s.table[7]);
  // CHECK: @observe(i64 noundef %
  observe(s.table[0]);
  // STOCK: ret void
}

int main(void) {
  TRY(within);
}

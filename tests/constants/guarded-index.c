// A branch bounds an index. A signed index with only an upper bound can still reach backwards.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @guarded(
// STOCK-LABEL: define {{.*}} @guarded(
NOINLINE void guarded(unsigned i) {
  // REMARK-DAG: remark: 301 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {INITIAL_FIELDS .last = 9};
  if (i < 16) s.table[i] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 9)
  observe(s.last);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @half_guarded(
NOINLINE void half_guarded(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  int index = opaque(i);
  // REMARK-DAG: :[[@LINE+1]]:{{.*}} not forwarded: {{.*}} may overwrite what {{.*}}
  if (index < 16) s.table[index] = i;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(guarded);
  TRY(half_guarded);
}

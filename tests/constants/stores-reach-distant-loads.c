// A stored constant reaches its load across hundreds of stores, loads and calls.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @distant(
// STOCK-LABEL: define {{.*}} @distant(
NOINLINE void distant(unsigned i) {
  // REMARK-DAG: remark: {{[0-9]+}} loads of 's' (1272 bytes) replaced by constants
  struct settings s;
  s.mode = 2;
  SET_FIELDS
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 2)
  observe(s.mode);
  observe(s.table[(i + 16 * opaque(1)) & 15]);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @variable(
NOINLINE void variable(unsigned i) {
  struct settings s = {.mode = 2, INITIAL_FIELDS};
  s.table[i & 15] = i;
  s.f250 = i;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(distant);
  TRY(variable);
}

// A copy of a constant global is known. A copy of a writable one is not.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

const struct settings fixed = {.mode = 2, INITIAL_FIELDS};
struct settings writable = {.mode = 2, INITIAL_FIELDS};

// CHECK-LABEL: define {{.*}} @from_fixed(
// STOCK-LABEL: define {{.*}} @from_fixed(
NOINLINE void from_fixed(unsigned i) {
  // REMARK-DAG: remark: 300 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = fixed;
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @from_writable(
NOINLINE void from_writable(unsigned i) {
  struct settings s = writable;
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
  writable.f200++;
}

int main(void) {
  TRY(from_fixed);
  TRY(from_writable);
}

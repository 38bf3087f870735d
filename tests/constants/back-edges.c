// A store later in a loop reaches the loads of the next iteration.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @unchanged(
// STOCK-LABEL: define {{.*}} @unchanged(
NOINLINE void unchanged(unsigned i) {
  // REMARK-DAG: remark: 300 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {INITIAL_FIELDS};
  for (unsigned n = 0; n < (i & 3); n++) {
    // CHECK: @observe(i64 noundef 74850)
    // STOCK-NOT: @observe(i64 noundef 74850)
    observe(SUM);
    s.f200 = 200;
    s.table[n * i & 15] = n;
  }
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @changed(
NOINLINE void changed(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  for (unsigned n = 0; n < (i & 3); n++) {
    // CHECK: @observe(i64 noundef %
    observe(SUM);
    s.f200 *= 3;
    s.table[n * i & 15] = n;
  }
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(unchanged);
  TRY(changed);
}

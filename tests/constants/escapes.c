// Once its address is kept or stored, any call may change a slot.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s

#include "Inputs/observe.h"

struct settings *kept;
OPAQUE void keep(struct settings *s) { kept = s; }
OPAQUE void change(void) { kept->f200++; }

// CHECK-LABEL: define {{.*}} @passed(
NOINLINE void passed(unsigned i) {
  struct settings s = {0};
  // REMARK-DAG: :[[@LINE+1]]:{{.*}} 's' (1272 bytes) not forwarded: its address escapes
  keep(&s);
  SET_FIELDS
  change();
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @stored(
NOINLINE void stored(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  // REMARK-DAG: :[[@LINE+1]]:{{.*}} 's' (1272 bytes) not forwarded: its address escapes
  kept = &s;
  change();
  // CHECK: @observe(i64 noundef %
  observe(SUM);
}

int main(void) {
  TRY(passed);
  TRY(stored);
}

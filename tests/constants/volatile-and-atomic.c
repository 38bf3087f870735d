// Volatile and atomic accesses stay, and what an atomic update leaves is not the old constant.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @volatile_load(
NOINLINE void volatile_load(unsigned i) {
  struct settings s = {.mode = 2, INITIAL_FIELDS};
  s.table[i & 15] = i;
  // REMARK-DAG: :[[@LINE+2]]:{{.*}} not forwarded: {{.*}} is volatile or atomic
  // CHECK: load volatile i32
  observe(*(volatile unsigned *)&s.mode);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @atomic_update(
NOINLINE void atomic_update(unsigned i) {
  struct settings s = {.mode = 2, INITIAL_FIELDS};
  s.table[i & 15] = i;
  // CHECK: atomicrmw add
  __atomic_fetch_add(&s.f200, i, __ATOMIC_SEQ_CST);
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(volatile_load);
  TRY(atomic_update);
}

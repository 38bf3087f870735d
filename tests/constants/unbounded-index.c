// An unsigned index blocks its array and what follows it. A signed one blocks the whole struct.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @any_unsigned(
// STOCK-LABEL: define {{.*}} @any_unsigned(
NOINLINE void any_unsigned(unsigned i) {
  // REMARK-DAG: remark: 300 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {INITIAL_FIELDS .last = 9};
  s.table[(unsigned)opaque(i & 15)] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef %
  observe(s.last);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @any_signed(
NOINLINE void any_signed(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  // REMARK-DAG: :[[@LINE+1]]:{{.*}} not forwarded: {{.*}} may overwrite what {{[0-9]+}} loads read
  s.table[(int)opaque(i & 15)] = i;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(any_unsigned);
  TRY(any_signed);
}

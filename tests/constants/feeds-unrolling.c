// A loop whose count is a setting is unrolled fully, and its fixed indices then give constants.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @unrolled(
// STOCK-LABEL: define {{.*}} @unrolled(
NOINLINE void unrolled(unsigned i) {
  // REMARK-DAG: remark: {{[0-9]+}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {.table = {[8] = 10, 20, 30}};
  s.mode = 3;
  SET_FIELDS
  s.table[i & 7] = i;
  observe(SUM);
  // CHECK-NOT: br i1
  // CHECK: @observe(i64 noundef 10)
  // CHECK-NEXT: @observe(i64 noundef 20)
  // CHECK-NEXT: @observe(i64 noundef 30)
  // STOCK: br i1 {{.*}} !llvm.loop
  for (unsigned n = 0; n < s.mode; n++) observe(s.table[8 + n]);
  OBSERVE_TABLE(i);
}

// CHECK-LABEL: define {{.*}} @rolled(
// STOCK-LABEL: define {{.*}} @rolled(
NOINLINE void rolled(unsigned i) {
  struct settings s = {.mode = opaque(3), .table = {[8] = 10, 20, 30}};
  s.table[i & 7] = i;
  // CHECK: br i1 {{.*}} !llvm.loop
  for (unsigned n = 0; n < s.mode; n++) observe(s.table[8 + n]);
}

int main(void) {
  TRY(unrolled);
  TRY(rolled);
}

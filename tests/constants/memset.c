// A memset gives every field its repeated byte, if that byte is a constant.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

// CHECK-LABEL: define {{.*}} @constant_byte(
// STOCK-LABEL: define {{.*}} @constant_byte(
NOINLINE void constant_byte(unsigned i) {
  // REMARK-DAG: remark: 301 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s;
  memset(&s, 1, sizeof s);
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 757935404)
  // STOCK-NOT: @observe(i64 noundef 757935404)
  observe(SUM);
  // CHECK: @observe(i64 noundef 16843009)
  observe(s.last);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @variable_length(
NOINLINE void variable_length(unsigned i) {
  struct settings s = {0};
  memset(&s, 1, i);
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

// CHECK-LABEL: define {{.*}} @variable_byte(
NOINLINE void variable_byte(unsigned i) {
  struct settings s;
  memset(&s, i, sizeof s);
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(constant_byte);
  TRY(variable_length);
  TRY(variable_byte);
}

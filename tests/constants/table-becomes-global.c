// A slot that holds only constants becomes a private constant global.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

#define SET_ENTRY(n) table[n - 100] = n * n;

// CHECK: [[TABLE:@constant.*]] = private unnamed_addr constant [1200 x i8]

// CHECK-LABEL: define {{.*}} @constant(
// STOCK-LABEL: define {{.*}} @constant(
NOINLINE void constant(unsigned i) {
  // REMARK: 'table' (1200 bytes) became a constant global for 2 reads
  // CHECK-NOT: = alloca
  // STOCK: alloca [300 x i32]
  unsigned table[300];
  EACH(SET_ENTRY)
  // CHECK: getelementptr {{.*}} [[TABLE]]
  observe(table[i % 300] + table[i / 2]);
}

// CHECK-LABEL: define {{.*}} @one_variable_entry(
// STOCK-LABEL: define {{.*}} @one_variable_entry(
NOINLINE void one_variable_entry(unsigned i) {
  // REMARK-NOT: became a constant global
  // CHECK: alloca
  unsigned table[300];
  EACH(SET_ENTRY)
  table[7] = i;
  observe(table[i % 300]);
}

// CHECK-LABEL: define {{.*}} @changes_between_reads(
// STOCK-LABEL: define {{.*}} @changes_between_reads(
NOINLINE void changes_between_reads(unsigned i) {
  // CHECK: alloca
  unsigned table[300];
  EACH(SET_ENTRY)
  observe(table[i % 300]);
  table[7] = 1;
  observe(table[i % 300]);
}

int main(void) {
  TRY(constant);
  TRY(one_variable_entry);
  TRY(changes_between_reads);
}

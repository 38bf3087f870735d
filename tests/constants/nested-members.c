// Members of members, array elements and bit fields are all bytes of the slot.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

struct outer {
  struct {
    char tag;
    struct {
      short size[3];
      unsigned low : 3, high : 9;
    } levels[2];
  } inner;
  FIELDS
  unsigned table[16];
};

// CHECK-LABEL: define {{.*}} @nested(
// STOCK-LABEL: define {{.*}} @nested(
NOINLINE void nested(unsigned i) {
  // REMARK-DAG: remark: {{30[0-9]}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct outer s = {.inner = {'x', {{{1, 2, 3}, 4, 5}, {{6, 7, 8}, 1, 300}}}, INITIAL_FIELDS};
  s.inner.levels[1].low = 6;
  s.inner.levels[0].size[i & 1] = 9;
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 8)
  observe(s.inner.levels[1].size[2]);
  // CHECK: @observe(i64 noundef 306)
  observe(s.inner.levels[1].high + s.inner.levels[1].low);
  // CHECK: @observe(i64 noundef 3)
  observe(s.inner.levels[0].size[2]);
  // CHECK: @observe(i64 noundef %
  observe(s.inner.levels[0].size[1]);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

int main(void) {
  TRY(nested);
}

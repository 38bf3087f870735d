// A store to one member of an indexed element leaves the other members known.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

struct list {
  FIELDS
  struct {
    unsigned x, y;
  } items[4];
};

// CHECK-LABEL: define {{.*}} @strided(
// STOCK-LABEL: define {{.*}} @strided(
NOINLINE void strided(unsigned i) {
  // REMARK-DAG: remark: 302 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct list s = {INITIAL_FIELDS .items = {{1, 2}, {3, 4}, {5, 6}, {7, 8}}};
  s.items[i & 3].x = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 8)
  observe(s.items[0].y + s.items[2].y);
  // CHECK: @observe(i64 noundef %
  observe(s.items[0].x);
  // CHECK: @observe(i64 noundef %
  observe(s.items[3].x);
  // STOCK: ret void
}

int main(void) {
  TRY(strided);
}

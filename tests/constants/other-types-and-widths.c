// A load may take part of a store, span several, or differ from them in type.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

struct mixed {
  union {
    unsigned long whole;
    unsigned short quarters[4];
    double real;
  } a, b, c, d;
  FIELDS
  unsigned table[16];
};

// CHECK-LABEL: define {{.*}} @punned(
// STOCK-LABEL: define {{.*}} @punned(
NOINLINE void punned(unsigned i) {
  // REMARK-DAG: remark: {{[0-9]+}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct mixed s = {0};
  s.a.whole = 0x0004000300020001;
  s.b.quarters[0] = 1, s.b.quarters[2] = 2;
  s.c.real = 1.0;
  s.d.whole = 7, s.d.quarters[1] = i;
  SET_FIELDS
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // CHECK: @observe(i64 noundef 3)
  observe(s.a.quarters[2]);
  // CHECK: @observe(i64 noundef 8589934593)
  observe(s.b.whole);
  // CHECK: @observe(i64 noundef 4607182418800017408)
  observe(s.c.whole);
  // CHECK: @observe(i64 noundef 7)
  observe(s.d.quarters[0]);
  // CHECK: @observe(i64 noundef %
  observe(s.d.whole);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

int main(void) {
  TRY(punned);
}

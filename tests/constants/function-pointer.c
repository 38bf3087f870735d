// A forwarded function pointer makes its call direct.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

OPAQUE void first(long value) { observe(value); }
OPAQUE void second(long value) { observe(-value); }

struct callbacks {
  void (*known)(long), (*chosen[2])(long);
  FIELDS
  unsigned table[16];
};

// CHECK-LABEL: define {{.*}} @call(
// STOCK-LABEL: define {{.*}} @call(
NOINLINE void call(unsigned i) {
  // REMARK-DAG: remark: {{[0-9]+}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct callbacks s = {0};
  s.known = s.chosen[0] = s.chosen[1] = first;
  SET_FIELDS
  s.chosen[i & 1] = second;
  s.table[i & 15] = i;
  // CHECK: call void @first(i64 noundef 74850)
  // STOCK: call void %
  s.known(SUM);
  // CHECK: call void %
  s.chosen[0](1);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(call);
}

// A function that can be entered again by longjmp is left alone.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s

#include "Inputs/observe.h"

#include <setjmp.h>

static jmp_buf again;
OPAQUE void jump(void) { longjmp(again, 1); }

// CHECK-LABEL: define {{.*}} @twice(
NOINLINE void twice(unsigned i) {
  struct settings s = {.mode = 2, INITIAL_FIELDS};
  s.table[i & 15] = i;
  // REMARK: :[[@LINE+1]]:{{.*}} not forwarded: {{.*}} can return twice
  if (!setjmp(again)) jump();
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

int main(void) {
  TRY(twice);
}

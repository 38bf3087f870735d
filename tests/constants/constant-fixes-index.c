// Each constant is the index of the next access, through a chain of 300 loads and 300 stores.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

#define LINK(n) s.next[n - 100] = (n - 100 + 7) % 300;
#define FOLLOW(n) at = s.next[at], s.seen[at] = n;

struct chain {
  int next[300], seen[300], table[16];
};

// CHECK-LABEL: define {{.*}} @known_start(
// STOCK-LABEL: define {{.*}} @known_start(
NOINLINE void known_start(unsigned i) {
  // REMARK-DAG: remark: {{[0-9]+}} loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct chain s = {0};
  EACH(LINK)
  s.table[i & 15] = i;
  int at = 1;
  EACH(FOLLOW)
  // CHECK: @observe(i64 noundef 399001)
  // STOCK-NOT: @observe(i64 noundef 399001)
  observe(s.seen[at] * 1000 + at);
  OBSERVE_TABLE(i);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @unknown_start(
NOINLINE void unknown_start(unsigned i) {
  struct chain s = {0};
  EACH(LINK)
  s.table[i & 15] = i;
  int at = i & 255;
  TEN(FOLLOW, 10)
  // CHECK: @observe(i64 noundef %
  observe(at);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(known_start);
  TRY(unknown_start);
}

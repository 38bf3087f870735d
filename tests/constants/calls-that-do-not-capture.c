// A call that only reads the slot sees its contents and changes nothing. After one that may write,
// only new stores are known.
//
// RUN: %same %s -g | FileCheck %s --check-prefix=REMARK
// RUN: %ir %s | FileCheck %s
// RUN: %stock %s | FileCheck %s --check-prefix=STOCK

#include "Inputs/observe.h"

NOINLINE unsigned reads(const struct settings *s, unsigned i) { return s->table[i & 15] + s->f200; }
OPAQUE void writes(__attribute__((noescape)) struct settings *s) { s->f200++; }

// CHECK-LABEL: define {{.*}} @reading(
// STOCK-LABEL: define {{.*}} @reading(
NOINLINE void reading(unsigned i) {
  // REMARK-DAG: remark: 300 loads of 's' ({{[0-9]+}} bytes) replaced by constants
  struct settings s = {INITIAL_FIELDS};
  s.table[i & 15] = i;
  observe(reads(&s, i >> 4));
  // CHECK: @observe(i64 noundef 74850)
  // STOCK-NOT: @observe(i64 noundef 74850)
  observe(SUM);
  // STOCK: ret void
}

// CHECK-LABEL: define {{.*}} @writing(
NOINLINE void writing(unsigned i) {
  struct settings s = {INITIAL_FIELDS};
  // REMARK-DAG: :[[@LINE+1]]:{{.*}} not forwarded: {{.*}} may overwrite what {{.*}}
  writes(&s);
  // CHECK: @observe(i64 noundef %
  observe(SUM);
  SET_FIELDS
  s.table[i & 15] = i;
  // CHECK: @observe(i64 noundef 74850)
  observe(SUM);
  OBSERVE_TABLE(i);
}

int main(void) {
  TRY(reading);
  TRY(writing);
}

// Stores to a slot keep LLVM from running an arm before its test. When they go, the test stays. An arm of
// integers may become a selection.
//
// REQUIRES: x86_64
// RUN: %same %s -march=x86-64 | FileCheck %s
// RUN: %t.ferrite 2>&1 | FileCheck %s --check-prefix=FLAGS
// RUN: %ferrite -O3 -march=x86-64 -I%S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "check.h"
#include <fenv.h>

struct answer {
  float value;
  int count;
  float rest[30];
};

static struct answer square(float x) {
  if (x < 1e10f) return (struct answer){x * x};
  return (struct answer){x, 1};
}

// CHECK: load of {{.*}} replaced by
// IR-LABEL: define {{.*}} @clamped(
// IR: call void @llvm.sideeffect()
NOINLINE float clamped(float x, unsigned i) {
  struct answer s = square(x);
  return s.value + s.rest[i % 30];
}

static struct answer triple(int x) {
  if (x < 100) return (struct answer){0, 3 * x};
  return (struct answer){1, x};
}

// CHECK: load of {{.*}} replaced by
// IR-LABEL: define {{.*}} @counted(
// IR-NOT: sideeffect
// IR: ret
NOINLINE float counted(int x, unsigned i) {
  struct answer s = triple(x);
  return s.count + s.rest[i % 30];
}

__attribute__((optnone)) int main(void) {
  printf("%a %a\n", clamped(0x1p100f, 3), clamped(__builtin_nanf(""), 4));
  // FLAGS: raised: 0
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_OVERFLOW | FE_INVALID));
  printf("%a %a\n", clamped(3, 5), counted(7, 6));
}

// A builtin that speaks of the current frame would mean something else in another function.
//
// RUN: %same %s %force | FileCheck %s
// CHECK: not optimized: it calls 'llvm.returnaddress'

#include "check.h"

NOINLINE void *tag(int n, void **a) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i * n + j] = __builtin_return_address(0);
  return __builtin_return_address(0);
}

int main(void) {
  static void *a[400];
  void *caller = tag(opaque(20), a);
  printf("%d\n", a[5] == caller);
}

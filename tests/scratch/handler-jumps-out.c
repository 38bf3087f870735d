// A handler that jumps out of a nest leaks no block.
//
// RUN: %same %s %trace | FileCheck %s --implicit-check-not="original ran"
//
// CHECK: nest optimized: {{.*}}packed
// CHECK: optimized version ran

#include "Inputs/interrupt.h"
#include <setjmp.h>

static sigjmp_buf back;
static void leave(void) { siglongjmp(back, 1); }

__attribute__((optnone)) int main(void) {
  static long before, jumps;
  sigsetjmp(back, 1);
  if (jumps == 1) before = address_space();
  if (jumps++ < 50) interrupt(leave);
  printf("%ld KiB more\n", address_space() - before);
}

// A thread whose handler jumps out of nests at many depths of its stack leaves at most one mapping.
//
// RUN: %same %s %trace %disable=versions | FileCheck %s
//
// CHECK: nest optimized: {{.*}}packed
// CHECK: optimized version ran
// CHECK: original ran; failed check: allocation

#include "Inputs/interrupt.h"
#include <setjmp.h>

static sigjmp_buf back;
static void leave(void) { siglongjmp(back, 1); }

__attribute__((optnone)) static void descend(int depth) {
  // New code may align its frame, and so round nearby depths to one.
  volatile char room[256] = {0};
  depth ? descend(depth - 1) : interrupt(leave);
}

__attribute__((optnone)) int main(void) {
  static long before, jumps;
  sigsetjmp(back, 1);
  if (jumps == 2) before = address_space();
  if (jumps++ < 30) descend(jumps);
  printf("%ld KiB more\n", address_space() - before);
}

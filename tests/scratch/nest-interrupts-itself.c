// A nest that interrupts itself gets a block of its own from the kernel, as large as its extents
// need. If there is none, its original runs, and `errno` is unchanged.
//
// RUN: %same %s %trace %disable=versions | FileCheck %s

#include "Inputs/interrupt.h"
#include <errno.h>
#include <sys/resource.h>

static int size;
static double result[300 * 300];

__attribute__((optnone)) static void inner(void) {
  errno = EDOM;
  product(size, (void *)result, (void *)inputs[1], (void *)inputs[0]);
  printf("errno %d ", errno), show("inner", result, sizeof result);
}

__attribute__((optnone)) int main(void) {
  // CHECK: nest optimized: {{.*}}packed
  size = 2, interrupt(inner);
  long before = address_space();
  // CHECK: optimized version ran
  // CHECK-NEXT: original ran; failed check: size
  // CHECK-COUNT-2: optimized version ran
  size = 32, interrupt(inner);
  // CHECK-NEXT: 64 KiB
  fprintf(stderr, "%ld KiB\n", address_space() - before);

  // CHECK-NEXT: optimized version ran
  // CHECK-NEXT: original ran; failed check: allocation
  setrlimit(RLIMIT_AS, &(struct rlimit){(address_space() + 32) * 1024, RLIM_INFINITY});
  size = 300, interrupt(inner);
}

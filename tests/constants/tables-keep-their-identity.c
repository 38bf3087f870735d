// Two equal tables stay two objects for a callee that compares their addresses.
//
// RUN: %same %s | FileCheck %s
// CHECK-COUNT-2: became a constant global

#include "check.h"

#define NOESCAPE __attribute__((noescape))

NOINLINE int same(NOESCAPE const int *a, NOESCAPE const int *b, int i) {
  return (a == b) + a[i] - b[i];
}

int main(void) {
  int a[4];
  int b[4];
  for (int i = 0; i < 4; i++) a[i] = b[i] = i * i;
  printf("%d\n", same(a, b, opaque(1)));
}

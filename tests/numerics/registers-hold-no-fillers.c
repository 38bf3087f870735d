// The back end compares some scalars as whole registers. So new code leaves none of its NaNs in them.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force -march=x86-64 %disable=scops | FileCheck %s

#include "check.h"

enum { N = 128 };
static double a[N], b[N], saved[16][2];

NOINLINE void halve(int n) {
  for (int i = 0; i < n; i++) {
    double x = a[i];
    while (x > 3) x = x / 2 - 1 / x;
    b[i] = x;
  }
}

#define EACH(step) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" step "\n.endr"

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) a[i] = i;
  __asm__ volatile(EACH("xorps %%xmm\\n, %%xmm\\n") ::: "memory");
  // CHECK: optimized version ran
  halve(N);
  __asm__ volatile(EACH("movups %%xmm\\n, 16*\\n(%0)")::"r"(saved) : "memory");
  int fillers = 0;
  for (int i = 0; i < 16; i++) fillers += saved[i][1] != saved[i][1];
  // CHECK: fillers: 0
  fprintf(stderr, "fillers: %d\n", fillers);
  show("b", b, sizeof b);
}

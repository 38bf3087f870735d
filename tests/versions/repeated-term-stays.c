// LLVM turns a loop that adds one integer each time into a product, so no other order beats it.
//
// RUN: %same %s %trace -DAT=0 | FileCheck %s --check-prefix=SAME --implicit-check-not="ferrite: "
// RUN: %same %s %trace -DAT=l | FileCheck %s

#include "check.h"

NOINLINE void sums(int n, int q, int *restrict c, const int *a) {
  // SAME: :[[@LINE+2]]:{{.*}} nest not optimized: another order would gain too little
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int j = 0; j < n; j++)
    for (int l = 0; l < q; l++) c[j] += a[AT * n + j] * a[AT * n + j];
}

// CHECK: optimized version ran
int main(void) {
  static int a[200 * 200], c[200];
  for (int i = 0; i < 200 * 200; i++) a[i] = i % 37;
  sums(opaque(200), opaque(200), c, a);
  show("c", c, sizeof c);
}

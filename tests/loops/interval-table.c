// An integer maximum may take its terms in any order, so most of them go into one kernel.
// A floating-point sum keeps its order.
//
// RUN: %same %s %trace -march=native | FileCheck %s
// RUN: %if x86_64 %{ %ferrite -O3 -march=skylake-avx512 -Rpass=ferrite-loops \
// RUN:   -I %S/../support -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WIDE %}
// RUN: %same %s %force
// RUN: %same %s -DELEMENT=float | FileCheck %s --check-prefix=FLOAT

#ifndef ELEMENT
#define ELEMENT int
#define JOIN(a, b) ((a) > (b) ? (a) : (b))
#else
#define JOIN(a, b) ((a) + (b) / 1024)
#endif
#include "Inputs/arrays.h"

NOINLINE void fold(int n, ELEMENT t[n][n]) {
  // CHECK: :[[@LINE+4]]:{{.*}} optimized: blocked in stages, {{.*}} register kernel
  // WIDE: :[[@LINE+3]]:{{.*}} optimized: blocked in stages, {{.*}} {{[2-8]}}x{{[0-9]+}} register kernel
  // FLOAT-NOT: blocked in stages
  // FLOAT-NOT: {{[2-8]}}x{{[0-9]+}} register kernel
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      t[i][j] = JOIN(t[i][j], t[i][j - 1]);
      for (int k = i + 1; k < j; k++) t[i][j] = JOIN(t[i][j], t[i][k] + t[k + 1][j]);
    }
}

int main(void) {
  // CHECK: ferrite: fold:{{[0-9]+}}: optimized version ran
  for (int n = 199; n >= 0; n -= n > 5 ? 33 : 1) COMPARE(fold(n, A));
}

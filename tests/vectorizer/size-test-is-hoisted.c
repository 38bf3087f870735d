// Short runs of an inner loop take a copy of their nest that has no test in it. A nest whose rows differ
// in length keeps its test.
//
// RUN: %same %s %disable=scops | FileCheck %s
// RUN: %same %s %trace %disable=scops | FileCheck %s --check-prefix=TRACE
// RUN: %ferrite -O3 -march=native %disable=scops -I %S/../support -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR
// REQUIRES: avx2

#define ELEMENT int
#include "../loops/Inputs/arrays.h"

// IR-LABEL: define {{.*}} @same_length(
// IR: .unswitched
NOINLINE void same_length(int rows, int n, int *restrict y, const int *x) {
  for (int r = 1; r < rows; r++)
    // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
    for (int i = 0; i < n; i++) {
      unsigned steps = 0;
      for (unsigned a = (x[i] + y[(r - 1) * n + i]) | 1 << 20; a > 1; a = a / 3 + (a & 1)) steps++;
      y[r * n + i] = steps;
    }
}

// IR-LABEL: define {{.*}} @growing_length(
// IR-NOT: .unswitched
// IR: {{^}}}
NOINLINE void growing_length(int rows, int *restrict y, const int *x) {
  for (int r = 1; r < rows; r++)
    // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
    for (int i = 0; i < r; i++) {
      unsigned steps = 0;
      for (unsigned a = (x[i] + y[(r - 1) * rows + i]) | 1 << 20; a > 1; a = a / 3 + (a & 1)) steps++;
      y[r * rows + i] = steps;
    }
}

__attribute__((optnone)) int main(void) {
  // TRACE: ferrite: same_length:{{[0-9]+}}: optimized version ran
  COMPARE(same_length(3, 500, A, B));
  // TRACE: ferrite: same_length:{{[0-9]+}}: original ran; failed check: size
  COMPARE(same_length(3, 2, A, B));
  COMPARE(growing_length(100, A, B));
}

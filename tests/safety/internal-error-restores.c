// A pass that fails after its changes leaves the function as it was, and says how to report that.
//
// DEFINE: %{compile} = %ferrite -O3 -g -I %S/../support -fverify-intermediate-code %force %trace \
// DEFINE:   -Xclang -mllvm -Xclang -ferrite-threads %libomp %s
// RUN: %{compile} -o %t.changed
// RUN: llvm-nm %t.changed | grep 'product\.ferrite'
// RUN: %{compile} -Xclang -mllvm -Xclang -ferrite-test-panic -o %t.restored 2>&1 | FileCheck %s
// RUN: llvm-nm %t.restored | not grep ferrite
// RUN: %t.changed > %t.expected
// RUN: %t.restored 2>&1 | diff %t.expected -

#include "../loops/Inputs/arrays.h"

// CHECK-DAG: warning: ferrite: internal error in ferrite-loops, so function 'product' stays as it was. Please report it {{.*}} version {{.*}}panics.rs
NOINLINE double product(int n, int mode, double c[n][n], double a[n][n], double b[n][n]) {
  static const void *const ways[] = {&&multiply, &&done};
  double last = 0;
  goto *ways[mode];
multiply:
  last = opaque(1);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) last = c[i][j] += a[i][k] * b[k][j];
done:
  return last;
}

// CHECK-DAG: warning: ferrite: internal error in ferrite-constants, so function 'look_up' stays
NOINLINE int look_up(unsigned i) {
  int table[32] = {0};
  table[3] = 5, table[7] = 9;
  return table[i & 31];
}

int main(void) {
  COMPARE(printf("%a\n", product(opaque(67), opaque(0), C, A, B)));
  COMPARE(printf("%a\n", product(opaque(67), opaque(1), C, A, B)));
  printf("%d %d\n", look_up(opaque(7)), look_up(opaque(8)));
}

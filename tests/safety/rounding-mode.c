// Under strict floating point, results follow the rounding mode, and raise the same flags.
//
// RUN: %same %s %force -ffp-model=strict | FileCheck %s --implicit-check-not="nest optimized"
// RUN: %same %s %force -frounding-math | FileCheck %s --implicit-check-not="nest optimized"

#include "../loops/Inputs/arrays.h"
#include "../constants/Inputs/settings.h"
#include <fenv.h>

NOINLINE void product(int n, double c[n][n], double a[n][n], double b[n][n]) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized: the function uses the floating-point environment
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

// The fields are forwarded, but their quotient is computed by the program.
NOINLINE double third(unsigned i) {
  // CHECK-DAG: remark: {{.*}}loads of {{.*}} replaced by constants
  struct settings s = {INITIAL_FIELDS .last = 3};
  s.table[i & 15] = i;
  return (double)(SUM + 1) / s.last + s.table[i >> 4 & 15];
}

int main(void) {
  int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < 3; i++) {
    fesetround(modes[i]);
    COMPARE(product(opaque(67), C, A, B));
    feclearexcept(FE_ALL_EXCEPT);
    double value = third(opaque(1));
    int flags = fetestexcept(FE_ALL_EXCEPT);
    printf("%a %d\n", value, flags);
  }
}

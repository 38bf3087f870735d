// A group in which no lane has a term for a conditional sum does not go through its lanes. One whose
// running sum is used does.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s
// RUN: %ferrite -O3 %force %disable=scops -I%S/../support -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR

#include "../loops/Inputs/arrays.h"

// IR-LABEL: define {{.*}} @total.ferrite.lanes
// IR: {{is.fpclass.v|icmp .* x i64> .*-9223372036854775808}}
NOINLINE double total(int n, double limit, const double *x) {
  double sum = -0.0;
  for (int i = 0; i < n; i++)
    if (x[i] > limit) sum += x[i] / 3;
  return sum;
}

// IR-LABEL: define {{.*}} @running.ferrite.lanes
// IR-NOT: {{is.fpclass.v|icmp .* x i64> .*-9223372036854775808}}
// IR: ret
NOINLINE void running(int n, double limit, const double *x, double *restrict y) {
  double sum = 1;
  for (int i = 0; i < n; i++) {
    if (x[i] > limit) sum += x[i] / 3;
    y[i] = sum / 7;
  }
}

int main(void) {
  // CHECK-COUNT-2: ferrite: total:{{[0-9]+}}: optimized version ran
  COMPARE(*(double *)B = total(2003, 0.98, A));
  COMPARE(*(double *)B = total(2003, opaque(1000), A));
  // CHECK: ferrite: running:{{[0-9]+}}: optimized version ran
  COMPARE(running(2003, 0.98, A, B));
}

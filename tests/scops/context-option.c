// -ferrite-context adds to what is known. The program checks it, so a false one does no harm.
//
// RUN: %scops -ferrite-context='n > 3 and m <= n' | FileCheck %s
// RUN: %scops -ferrite-context='[n, m] -> { : n > 3 and m <= n }' | FileCheck %s
// RUN: %scops -ferrite-context='arg1 > 3 and arg2 <= arg1' | FileCheck %s
// RUN: %scops -ferrite-context='p0 > 3 and p1 <= p0' | FileCheck %s
// RUN: %same %s -g %force %trace -Xclang -mllvm -Xclang '-ferrite-context=n > 3 and m <= n' \
// RUN:   | FileCheck %s --check-prefix=TRACE

#include "../loops/Inputs/arrays.h"

// CHECK-LABEL: {{^}}SCoP in scale
// CHECK: known: {{.*}}{{4 <= p0|p0 >= 4}}
NOINLINE void scale(long n, long m, double a[][100]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) a[i][j] *= 2;
}

int main(void) {
  // TRACE: ferrite: scale:{{[0-9]+}}: optimized version ran
  COMPARE(scale(50, 40, A));
  // TRACE: ferrite: scale:{{[0-9]+}}: original ran; failed check: context
  COMPARE(scale(3, 2, A));
  // TRACE: ferrite: scale:{{[0-9]+}}: original ran; failed check: context
  COMPARE(scale(40, 50, A));
}

// After `sqrt`, LLVM loads an integer again, since that might be `errno`. The lanes load it once.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"
#include <errno.h>
#include <math.h>

NOINLINE void norms(int n, const int *first, const double *x, double *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = first[i]; k < first[i + 1]; k++)
      if (x[k] != 0) sum += sqrt(x[k]);
    y[i] = sum;
  }
}

static int first[204];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 203; i++) first[i + 1] = first[i] + i % 7;
  // CHECK: ferrite: norms:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: original ran
  COMPARE(errno = 0; norms(203, first, A, B); first[0] = errno);
  show("errno", first, sizeof *first);
}

// A statement that runs in the first iteration alone ends up before its loop. That loop is then not
// parallel, since the iteration gets a scalar from outside.
//
// RUN: %same %s %force %trace | FileCheck %s
// RUN: %same %s %force %trace %libomp -Xclang -mllvm -Xclang -ferrite-threads | FileCheck %s

#include "Inputs/arrays.h"
#include <math.h>

NOINLINE void weigh(int n, int m, double *d, const double *b, double *c) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      d[i * m + j] += (double)j > 0 ? sqrt(j) * b[i * m + j] : b[i * m + j];
      for (int k = j; k < n; k++)
        c[i * m + j] += c[k * m + j] > 0 ? sqrt(c[k * m + j]) * b[i * m + k] : b[i * m + k];
    }
}

int main(void) {
  // CHECK: ferrite: weigh:{{[0-9]+}}: optimized version ran
  COMPARE(weigh(opaque(47), opaque(53), A, B, C));
}

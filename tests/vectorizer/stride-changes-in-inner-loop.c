// The lanes are a stride apart that an inner loop changes, so no test before the loop can look at it.
//
// RUN: %same %s %trace | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"

NOINLINE void sample(int n, int m, float *restrict y, const float *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float sum = 1;
    for (long k = 0; k < m; k++) sum += x[i * k];
    y[i] = sum;
  }
}

int main(void) {
  // CHECK: ferrite: sample:{{[0-9]+}}: optimized version ran
  COMPARE(sample(190, 150, A, B));
}

// A loop may step by a number that is known only at run time, and divide its counter by that.
//
// RUN: %same %s %trace | FileCheck %s
// RUN: %same %s %force

#include "../loops/Inputs/arrays.h"

NOINLINE void sample(int n, int step, double *to, double *a, double *b) {
  // CHECK: :[[@LINE+1]]:{{.*}} nest optimized
  for (int i = 0; i < n; i += step)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) to[i / step * n + j] += a[i * n + k] * b[k * n + j];
}

NOINLINE void downwards(int n, int step, double *to, double *a) {
  for (int j = 0; j < n; j++)
    for (int i = n - 1; i >= 0 && i < n; i -= step) to[j] += a[i * n + j];
}

// The bound is not loaded unless the loop is entered.
NOINLINE void bounded(int n, int step, int *count, double *to, double *a) {
  for (int i = 0; i < n; i += step)
    for (int j = 0; j < *count; j++)
      for (int k = 0; k < n; k++) to[i * n + j] += a[k * n + j];
}

NOINLINE void doubling(int n, double *to, double *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} not optimized: a loop's end is not an affine function
  for (int i = 1; i < n; i += i)
    for (int j = 0; j < n; j++) to[j] += a[j * n + i];
}

__attribute__((optnone)) int main(void) {
  // CHECK: ferrite: sample:{{[0-9]+}}: optimized version ran
  for (int n = 150, count = 90; n >= 0; n -= 50)
    for (int step = 1; step < 300; step = 3 * step - 1) {
      COMPARE(sample(n, step, A, B, C));
      COMPARE(downwards(n, step, A, B));
      COMPARE(downwards(n, -step, A, B));
      COMPARE(bounded(n, step, &count, A, B));
      COMPARE(doubling(n, A, B));
    }
  COMPARE(bounded(0, 0, NULL, A, B));
  COMPARE(bounded(-5, -1, NULL, A, B));
}

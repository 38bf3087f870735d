// The bounds of a padded read may move with a kernel's rows or lanes where its address does not.
//
// RUN: %same %s %trace %force | FileCheck %s
// CHECK-COUNT-3: register kernel
// CHECK-COUNT-3: optimized version ran

#include "../loops/Inputs/arrays.h"

#define PRODUCT(name, padded)                                                                      \
  NOINLINE void name(int n, double *c, const double *z, const double *b) {                         \
    for (int i = 0; i < n; i++)                                                                    \
      for (int j = 0; j < n; j++) {                                                                \
        double sum = 0;                                                                            \
        for (int k = 0; k < n; k++) {                                                              \
          double value = padded;                                                                   \
          sum += value * b[k * n + j] * z[n + i];                                                  \
        }                                                                                          \
        c[i * n + j] = sum;                                                                        \
      }                                                                                            \
  }

PRODUCT(by_row, i >= k ? z[k] * b[k * n + j] : 0)
PRODUCT(by_lane, j >= k ? z[k] : 0)
PRODUCT(by_both, i + j >= k ? z[k * n + j] : 0)

int main(void) {
  COMPARE(by_row(101, C, A, B));
  COMPARE(by_lane(101, C, A, B));
  COMPARE(by_both(101, C, A, B));
}

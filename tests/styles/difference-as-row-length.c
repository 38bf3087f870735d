// A row length that is a difference of parameters passes its check, unless the rows do overlap.
//
// RUN: %same %s %trace | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE void filter(int rows, int length, int taps, int apart, int extra, double *y, double *x,
                     double *w) {
  int outputs = length - (taps - 1) * apart;
  for (int row = 0; row < rows; row++)
    for (int t = 0; t < outputs + extra; t++)
      for (int c = 0; c < 16; c++)
        for (int k = 0; k < taps; k++)
          y[row * outputs + t] += w[(row * 16 + c) * taps + k] * x[c * length + t + k * apart];
}

int main(void) {
  // CHECK: ferrite: filter:{{[0-9]+}}: optimized version ran
  COMPARE(filter(40, 300, 3, 8, 0, C, A, B));
  // CHECK-NEXT: original ran; failed check: subscript range
  COMPARE(filter(40, 300, 3, 8, 1, C, A, B));
}

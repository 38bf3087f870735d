// An inner loop whose lanes have lost is left to the original for some runs, and then tried again.
// A loss that earlier gains cover changes nothing.
//
// RUN: %same %s %trace %disable=scops | uniq -c | FileCheck %s

#define ELEMENT float
#define CAPACITY (400 * 400)
#include "../loops/Inputs/arrays.h"

enum { ROWS = 1200, N = 128 };

NOINLINE void iterate(int rows, int n, float *y, const float *x, const int *steps) {
#pragma clang loop vectorize(disable)
  for (int r = 0; r < rows; r++, y += n, steps += n)
    // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
    for (int i = 0; i < n; i++) {
      float a = x[i], b = 0;
      for (int k = 0; k < steps[i]; k++) a = a * 0.99f + x[i], b = b * 0.5f + x[i] * x[i];
      y[i] = a + b;
    }
}

static void run(int skewed_row) {
  static int steps[ROWS * N];
  for (int i = 0; i < ROWS * N; i += opaque(1))
    steps[i] = i / N != skewed_row ? 100 : i % N ? 1 : 9000;
  COMPARE(iterate(ROWS, N, A, B, steps));
}

int main(void) {
  // CHECK: optimized version ran
  // CHECK-NEXT: {{[1-9][0-9]+}} ferrite: {{.*}} original ran; failed check: divergence
  // CHECK-NEXT: optimized version ran
  // CHECK-NEXT: first row done
  run(0);
  fputs("first row done\n", stderr);
  // CHECK-NEXT: optimized version ran
  // CHECK-NEXT: {{ 1}} ferrite: {{.*}} original ran; failed check: divergence
  // CHECK-NEXT: optimized version ran
  run(ROWS - 2);
}

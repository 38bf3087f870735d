// A recurrence runs lane by lane, and the rest of its loop in vectors. Statements are reordered
// where a dependence asks for it.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "../loops/Inputs/arrays.h"

NOINLINE void smooth(int n, double *y, const double *a, const double *b) {
  double s = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}}recurrences lane by lane
  for (int i = 0; i < n; i++) {
    s = 0.5 * s + a[i] / (2 + b[i]);
    y[i] = s / (1 + s * s);
  }
}

NOINLINE void through_memory(int n, double *y, double *z, const double *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}}recurrences lane by lane
  for (int i = 2; i < n; i++) {
    y[i] = 0.5 * y[i - 2] + a[i] / 3;
    z[i] = 1 / (9 + y[i]);
  }
}

NOINLINE void backward(int n, double *y, double *z, const double *a) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{[0-9]+}} lanes [-Rpass
  for (int i = 1; i < n - 1; i++) {
    y[i] = z[i - 1] * a[i];
    z[i] = y[i + 1] / 3;
  }
}

NOINLINE void previous(int n, double *y, const double *a) {
  int before = n - 1;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i] = a[i] - a[before], before = i;
}

int main(void) {
  // CHECK: ferrite: smooth:{{[0-9]+}}: optimized version ran
  COMPARE(smooth(203, A, B, C));
  // CHECK: ferrite: through_memory:{{[0-9]+}}: optimized version ran
  COMPARE(through_memory(203, A, B, C));
  // CHECK: ferrite: backward:{{[0-9]+}}: optimized version ran
  COMPARE(backward(203, A, B, C));
  // CHECK: ferrite: previous:{{[0-9]+}}: optimized version ran
  COMPARE(previous(203, A, B));
  // CHECK: ferrite: smooth:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(smooth(203, (double *)A + 1, A, C));
}

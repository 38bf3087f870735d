// Data picks among a few offsets, or gives the whole subscript. A read that lands in what the loop
// writes takes its group back, and the original goes on.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "../loops/Inputs/arrays.h"

NOINLINE void upwind(int n, double *y, const double *x, const double *wind) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 1; i < n - 1; i++) {
    int from = wind[i] > 0 ? i - 1 : i + 1;
    y[i] = wind[i] * (x[i] - x[from]);
  }
}

NOINLINE void gather(int n, double *y, double *z, const double *x, const int *index) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    y[i] += 1;
    z[i] = 0.5 * x[index[i]];
  }
}

int main(void) {
  enum { N = 203 };
  // CHECK: ferrite: upwind:{{[0-9]+}}: optimized version ran
  COMPARE(upwind(N, A, B, C));
  // CHECK: ferrite: upwind:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(upwind(N, A, A, C));

  static int index[N];
  for (int i = 0; i < N; i++) index[i] = next_number();
  double *x = (double *)B + 1000, *z = x + 1001;
  // CHECK: ferrite: gather:{{[0-9]+}}: optimized version ran
  COMPARE(gather(N, A, z, x, index));
  index[150] = &z[149] - x;
  // CHECK: ferrite: gather:{{[0-9]+}}: optimized version ran
  // CHECK: ferrite: gather:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(gather(N, A, z, x, index));
}

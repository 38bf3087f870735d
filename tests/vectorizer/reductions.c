// Sums keep their order, extremes their first or last position, and values their last assignment.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s --implicit-check-not="original ran"

#include "../loops/Inputs/arrays.h"

NOINLINE double sum(int n, const double *x, const double *w) {
  double total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}}recurrences lane by lane
  for (int i = 0; i < n; i++)
    if (w[i] > -0.5) total += x[i] / (2 + w[i]);
  return total;
}

// Few values, so that there are ties.
NOINLINE void extremes(int n, const double *x) {
  double least = 99, most = -99;
  int first = -1, last = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    double v = (int)(5 * x[i]);
    if (v < least) least = v, first = i;
    if (v >= most) most = v, last = i;
  }
  printf("%a at %d, %a at %d\n", least, first, most, last);
}

NOINLINE void last_values(int n, double *y, const double *x, double above) {
  double always = 0, sometimes = -1;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    y[i] = always = x[i] / 3;
    if (x[i] > above) sometimes = y[i] + i;
  }
  printf("%a %a\n", always, sometimes);
}

// The sum lives in memory, which may be one of the terms.
NOINLINE void sum_into(int n, double *total, const double *x) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) *total += x[i] / 3;
}

int main(void) {
  // CHECK: ferrite: sum:{{[0-9]+}}: optimized version ran
  COMPARE(printf("%a\n", sum(203, A, B)));
  // CHECK: ferrite: extremes:{{[0-9]+}}: optimized version ran
  COMPARE(extremes(203, A));
  // CHECK: ferrite: last_values:{{[0-9]+}}: optimized version ran
  COMPARE(last_values(203, A, B, 0.9));
  // CHECK: ferrite: last_values:{{[0-9]+}}: optimized version ran
  COMPARE(last_values(203, A, B, 2));
  // CHECK: ferrite: sum_into:{{[0-9]+}}: optimized version ran
  COMPARE(sum_into(203, A, B));
  // CHECK: ferrite: sum_into:{{[0-9]+}}: original ran; failed check: overlap
  COMPARE(sum_into(203, (double *)A + 100, A));
}

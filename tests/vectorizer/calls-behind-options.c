// A call with unknown effects is no obstacle if an invariant test skips it. The original makes it.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

struct settings {
  int limit, verbose;
};

static NOINLINE double halved(const struct settings *settings, double v) {
  for (int k = 0; k < settings->limit && v * v > 0.01; k++) v *= 0.5;
  if (settings->verbose > 1) printf("%a\n", v);
  return v;
}

NOINLINE void in_callee(int n, const struct settings *settings, double *y) {
  // CHECK-DAG: :[[#CALLEE:@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) y[i] = halved(settings, y[i]);
}

NOINLINE void on_data(int n, double *y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop not vectorized: it calls 'printf'
  for (int i = 0; i < n; i++) {
    while (y[i] * y[i] > 0.01) y[i] *= 0.5;
    if (y[i] > 0.09) printf("%d\n", i);
  }
}

NOINLINE void option_changes(int n, struct settings *settings, double *y) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop not vectorized: it calls 'printf'
  for (int i = 0; i < n; i++) {
    if (settings->verbose) printf("%d\n", i);
    while (y[i] * y[i] > 0.01) y[i] *= 0.5;
    settings->verbose = y[i] > 0.09;
  }
}

int main(void) {
  struct settings quiet = {9, 0}, loud = {9, 2};
  // CHECK: ferrite: in_callee:[[#CALLEE]]: optimized version ran
  COMPARE(in_callee(203, &quiet, A));
  // CHECK: ferrite: in_callee:[[#CALLEE]]: original ran
  COMPARE(in_callee(203, &loud, A));
  COMPARE(on_data(203, A));
  COMPARE(option_changes(203, &quiet, A));
}

// Inner loops add to a sum of the whole loop, and its terms keep their order.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"

NOINLINE double pairs(int n, double *y, const double *x, double *virial) {
  double energy = 0, second = 1;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++) {
    double force = 0;
    for (int j = 0; j < i; j++) {
      double d = x[i] - x[j];
      if (d < 0.1) continue;
      force += 1 / d, energy += d * force, second -= d;
    }
    y[i] = force, energy += force / 3;
  }
  *virial = second;
  return energy;
}

NOINLINE double lists(int n, const int *lengths, double *y) {
  double total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++) {
    double term = y[i] /= 3;
    for (int k = 0; k < lengths[i]; k++) total += term = term / 7 + 1;
  }
  return total;
}

NOINLINE void in_memory(int n, const double *restrict x, int *restrict count, double *restrict sum) {
  int near = 0;
  double total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized: {{.*}} 1 inner loop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++)
      if (x[i] - x[j] > 0.5) *count = ++near, *sum = total += x[j] / 3;
}

// The running total is used.
NOINLINE double damped(int n, const double *x) {
  double total = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: one iteration writes
  for (int i = 0; i < n; i++)
    for (int j = 0; total < 1e9 && j < i; j++) total += x[i] / (total + 3);
  return total;
}

static int lengths[203];

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 203; i++) lengths[i] = i % 11;
  // CHECK: ferrite: pairs:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: original ran
  COMPARE(*(double *)D = pairs(203, A, B, C));
  // CHECK: ferrite: in_memory:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: original ran
  COMPARE(in_memory(203, A, B, C));
  // CHECK: ferrite: in_memory:{{[0-9]+}}: optimized version ran
  static const double equal[203];
  in_memory(203, equal, NULL, NULL);
  // CHECK: ferrite: lists:{{[0-9]+}}: optimized version ran
  // CHECK-NOT: original ran
  COMPARE(*(double *)D = lists(203, lengths, A));
  // CHECK: ferrite: lists:{{[0-9]+}}: optimized version ran
  // CHECK-NEXT: original ran; failed check: allocation
  lengths[100] = 1025;
  COMPARE(*(double *)D = lists(203, lengths, A));
  COMPARE(*(double *)D = damped(203, A));
}

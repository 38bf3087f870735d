// A kernel that writes a `to` array, on the device only, finds the host's values at each launch.
//
// RUN: %same %s %offload | FileCheck %s

#include "Inputs/ports.h"

#pragma omp declare target
static void spoil_on_device(double *x) { *x += 1; }
#pragma omp declare variant(spoil_on_device) match(device = {kind(nohost)})
static void spoil(double *x) {}
#pragma omp end declare target

NOINLINE void by_query(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}} 'a[0:n]' does not stay on the device: the kernel may write it
    EACH(map(to: a[0:n]) map(tofrom: b[0:n])) b[i] += omp_is_initial_device() ? a[i] : ++a[i];
}

NOINLINE void by_variant(double *a, double *b, long n) {
  for (int step = 0; step < 10; step++)
    EACH(map(to: a[0:n]) map(tofrom: b[0:n])) spoil(&a[i]), b[i] += a[i];
}

// `alias` has no clause, and reaches the device's copy of `a`.
NOINLINE void by_alias(double *a, double *alias, double *b, long n) {
  for (int step = 0; step < 10; step++)
    EACH(map(to: a[0:n]) map(tofrom: b[0:n])) alias[0] += 1, b[i] += a[i];
}

// The first kernel's result must reach the host, though the second spoils the device's copy.
NOINLINE void after_result(double *a, double *b, long n) {
  EACH(map(from: a[0:n])) a[i] = i;
  EACH(map(to: a[0:n]) map(tofrom: b[0:n])) b[i] += a[i]++;
}

int main(void) {
  // CHECK: query: 11000 up, 1000 down
  COUNT("query", by_query(A, B, N));
  // CHECK: variant: 11000 up, 1000 down
  COUNT("variant", by_variant(A, B, N));
  // CHECK: alias: 11000 up, 1000 down
  COUNT("alias", by_alias(A, A + opaque(3), B, N));
  // CHECK: result: 1000 up, 2000 down
  COUNT("result", after_result(A, B, N));
}

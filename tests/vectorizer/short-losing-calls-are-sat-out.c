// A call of one group cannot stop before it has lost. The original takes the next calls of that thread,
// until the lanes are tried again. A long call is tried at once, and calls that win are never sat out.
//
// REQUIRES: avx2
// RUN: %same %s %trace %disable=scops | uniq -c | FileCheck %s
//
// The balances may lie beyond large arrays.
// RUN: %same %s %trace %disable=scops -DSPARE=3e9 | uniq -c | FileCheck %s
//
// Where the two versions may round differently, equal calls take the same.
// RUN: %same %s %trace %disable=scops -freciprocal-math | uniq -c | FileCheck %s --check-prefix=FAST
// FAST: loop vectorized
// FAST-NOT: {{[0-9][0-9]}} ferrite: {{.*}} original ran

#include "check.h"
#include <pthread.h>

enum { SHORT = 64, LONG = 1 << 17 };
#ifndef SPARE
#define SPARE 1
#endif
static struct {
  int even[LONG], skewed[SHORT];
  float x[LONG], y[LONG];
  char spare[(long)SPARE];
} all;

NOINLINE void iterate(int n, float *y, const float *x, const int *steps) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float a = x[i], b = 0;
    for (int k = 0; k < steps[i]; k++) a = a * 0.99f + x[i], b = b * 0.5f + x[i] * x[i];
    y[i] = a + b;
  }
}

static void repeat(const char *name, int calls, int n, const int *steps) {
  for (int call = 0; call < calls; call += opaque(1)) iterate(n, all.y, all.x, steps);
  show(name, all.y, sizeof all.y);
}

static void *run(void *unused) {
  // CHECK-NEXT: {{ 1}} ferrite: {{.*}} optimized version ran
  // CHECK: {{[1-9][0-9]+}} ferrite: {{.*}} original ran; failed check: divergence
  // CHECK-NEXT: {{ 1}} ferrite: {{.*}} optimized version ran
  repeat("skewed", 1100, SHORT, all.skewed);
  fputs("short calls done\n", stderr);
  // CHECK: short calls done
  // CHECK-NEXT: {{ 201}} ferrite: {{.*}} optimized version ran
  // CHECK-NOT: original ran
  repeat("long", 1, LONG, all.even), repeat("even", 200, SHORT, all.even);
  return unused;
}

int main(void) {
  for (int i = 0; i < LONG; i += opaque(1)) all.even[i] = 40, all.x[i] = 1.0f / (i + 1);
  for (int i = 0; i < SHORT; i += opaque(1)) all.skewed[i] = i ? 1 : 900;
  pthread_t thread;
  return pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}

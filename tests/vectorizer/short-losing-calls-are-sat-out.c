// A call of one group cannot stop before it has lost. The original takes the next calls of that thread,
// until the lanes are tried again. A long call is tried at once, and calls that win are never sat out.
//
// RUN: %same %s %trace %disable=scops -pthread | uniq -c | FileCheck %s

#define ELEMENT float
#include "../loops/Inputs/arrays.h"
#include <pthread.h>

enum { SHORT = 64, LONG = 1 << 17 };
static int even[LONG], skewed[SHORT];
static float x[LONG], y[LONG];

NOINLINE void iterate(int n, float *y, const float *x, const int *steps) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop vectorized:
  for (int i = 0; i < n; i++) {
    float a = x[i], b = 0;
    for (int k = 0; k < steps[i]; k++) a = a * 0.99f + x[i], b = b * 0.5f + x[i] * x[i];
    y[i] = a + b;
  }
}

static void repeat(const char *name, int calls, int n, const int *steps) {
  for (int call = 0; call < calls; call += opaque(1)) iterate(n, y, x, steps);
  show(name, y, sizeof y);
}

static void *run(void *unused) {
  // CHECK-NEXT: {{ 1}} ferrite: {{.*}} optimized version ran
  // CHECK: {{[1-9][0-9]+}} ferrite: {{.*}} original ran; failed check: divergence
  // CHECK-NEXT: {{ 1}} ferrite: {{.*}} optimized version ran
  repeat("skewed", 1100, SHORT, skewed);
  fputs("short calls done\n", stderr);
  // CHECK: short calls done
  // CHECK-NEXT: {{ 201}} ferrite: {{.*}} optimized version ran
  // CHECK-NOT: original ran
  repeat("long", 1, LONG, even), repeat("even", 200, SHORT, even);
  return unused;
}

int main(void) {
  for (int i = 0; i < LONG; i += opaque(1)) even[i] = 40, x[i] = 1.0f / (i + 1);
  for (int i = 0; i < SHORT; i += opaque(1)) skewed[i] = i ? 1 : 900;
  pthread_t thread;
  return pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}

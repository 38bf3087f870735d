// LLVM and its back end would move these operations out of their tests in the vector loop: a callee's on a
// chosen argument, a root that no lane changes, a minimum that runs lane by lane, two conversions, and a root behind `||`.
//
// REQUIRES: x86_64
// RUN: %same %s %trace %force %disable=scops | FileCheck %s
// RUN: %same %s %trace %force %disable=scops -fno-math-errno | FileCheck %s
// RUN: %ferrite -O3 -march=native -I%S/../support %force %disable=scops -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=IR

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 128 };
float a[N], b[N], copies[N];

static NOINLINE float sum_of_roots(int steps, float x) {
  float sum = 0;
  for (int k = steps; k > 0; k >>= 1) sum = sum * sum + sqrtf(x);
  return sum;
}

NOINLINE void argument(int n, int steps, const float *from) {
  for (int i = 0; i < n; i++) b[i] = sum_of_roots(steps, i < 16 ? from[i] : 0.5f);
}

static NOINLINE float root_of(float x, float y) {
  while (y > 8) y /= 2;
  return (x > 0 ? sqrtf(x) : x) + y;
}

NOINLINE void uniform(int n, float x) {
  for (int i = 0; i < n; i++)
    if (a[i] > 0) b[i] = root_of(x, a[i]) + logf(a[i] - 9);
}

// IR-LABEL: define {{.*}} @serial.ferrite.lanes(
// IR: @llvm.minnum.f32(
// IR-NEXT: br label
NOINLINE float serial(int n, float least) {
  for (int i = 0; i < n; i++) {
    float x = b[i];
    if (i % 3) least = fminf(least, x), b[i] = 1;
    a[i] = least, copies[i] = x;
  }
  return least;
}

static int totals[N];

NOINLINE void narrowed(int n) {
  for (int i = 0; i < n; i++) {
    double power = exp(a[i]);
    unsigned short low = totals[i];
    low += power > -1 && power < 0x1p16 ? (unsigned short)power : 0;
    totals[i] = low;
  }
}

NOINLINE void hoisted(int n, int steps, const int *restrict wanted, int *out) {
  for (int i = 0; i < n; i++) {
    float x = a[i];
    for (int k = 0; k < steps; k++)
      if (wanted[i] && x < 1e9f) out[i] = out[i] * 3 + ((int)x & 7) + totals[k];
  }
}

NOINLINE void shared(int n) {
  for (int i = 0; i < n; i++) {
    float x = a[i];
    if (!(x > 0) || sqrtf(x) > 9) continue;
    b[i] = x > 0 ? sqrtf(x) : 0;
    while (totals[i] > 5) totals[i] /= 2;
  }
}

static void report(const char *name, int flags) {
  fprintf(stderr, "%s raised %d\n", name, fetestexcept(flags));
  feclearexcept(FE_ALL_EXCEPT);
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < N; i++) a[i] = -i;
  // CHECK: ferrite: argument:{{[0-9]+}}: optimized version ran
  // CHECK: argument raised 0
  argument(N, 0, a);
  report("argument", FE_INVALID);
  // CHECK: ferrite: uniform:{{[0-9]+}}: optimized version ran
  // CHECK: uniform raised 0
  uniform(N, 2);
  report("uniform", FE_INEXACT);
  for (int i = 0; i < N; i++) b[i] = i % 3 ? -i : NAN;
  // CHECK: ferrite: serial:{{[0-9]+}}: optimized version ran
  // CHECK: serial raised 0
  serial(N, 2);
  report("serial", FE_INVALID);
  for (int i = 0; i < N; i++) a[i] = i;
  // CHECK: ferrite: narrowed:{{[0-9]+}}: optimized version ran
  // CHECK: narrowed raised 0
  narrowed(N);
  report("narrowed", FE_INVALID);
  for (int i = 0; i < N; i++) a[i] = i % 3 ? i : 1e20f;
  // CHECK: ferrite: hoisted:{{[0-9]+}}: optimized version ran
  // CHECK: hoisted raised 0
  int results[N] = {0};
  hoisted(N, 5, totals, results);
  report("hoisted", FE_INVALID);
  show("results", results, sizeof results);
  for (int i = 0; i < N; i++) a[i] = i % 3 ? i : -i;
  // CHECK: ferrite: shared:{{[0-9]+}}: optimized version ran
  // CHECK: shared raised 0
  shared(N);
  report("shared", FE_INVALID);
  show("b", b, sizeof b);
  show("totals", totals, sizeof totals);
  show("a", a, sizeof a);
}

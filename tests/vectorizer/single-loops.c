// Without force: single loops that LLVM leaves scalar or serves badly, and one that it serves well.
//
// REQUIRES: avx2
// RUN: %same %s %trace -march=x86-64-v3 | FileCheck %s --implicit-check-not=one_arm

#include "check.h"

// LLVM's version would load `a[i]` after a masked store to it.
NOINLINE void all_arms(int n, float *restrict a, const float *b, const float *c, const float *m) {
  for (int i = 0; i < n; i++)
    if (m[i] < 0.25f) a[i] += b[i] * c[i];
    else if (m[i] < 0.5f) a[i] += b[i] * b[i];
    else a[i] += c[i] * c[i];
}

NOINLINE void one_arm(int n, float *restrict a, const float *b, const float *m) {
  for (int i = 0; i < n; i++)
    if (m[i] < 0.25f) a[i] += b[i];
}

// The selection leaves the chain of the sum.
NOINLINE float sum_of_large(int n, const float *m) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    if (m[i] > 0.5f) sum += m[i];
  return sum;
}

int main(void) {
  enum { N = 2003 };
  static float a[N], b[N], c[N], m[N];
  fill(a, N), fill(b, N), fill(c, N), fill(m, N);
  // CHECK: ferrite: all_arms:{{[0-9]+}}: optimized version ran
  all_arms(opaque(N), a, b, c, m);
  // CHECK: ferrite: all_arms:{{[0-9]+}}: original ran; failed check: size
  all_arms(opaque(100), a, b, c, m);
  one_arm(opaque(N), a, b, m);
  // CHECK: ferrite: sum_of_large:{{[0-9]+}}: optimized version ran
  a[0] += sum_of_large(opaque(N), m);
  show("a", a, sizeof a);
}

// LLVM merges the stores of a branch's arms into one, to an address that a phi or a selection chooses.
// They become masked stores again, so no lane's store is taken to hit another's load.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"

NOINLINE void either(int n, const float *m, float *a, float *b, const float *d) {
  for (int i = 0; i < n; i++)
    if (m[i] < 0.5f) a[i] = m[i] + d[i];
    else b[i] = a[i] + d[i] * d[i];
}

NOINLINE void one_of_three(int n, const int *kind, float *a, float *b, float *c) {
  for (int i = 0; i < n; i++)
    switch (kind[i]) {
    case 0: a[i] += b[i]; break;
    case 1: b[i] -= c[i] * a[i]; break;
    default: c[i] *= a[i];
    }
}

NOINLINE void selected(int n, const int *kind, float *a, float *b) {
  for (int i = 0; i < n; i++) (kind[i] ? a : b)[i] = a[i] - b[i];
}

int main(void) {
  enum { N = 203 };
  static float m[N], a[N + 1], b[N], c[N];
  static int kind[N];
  fill(m, N), fill(a, N), fill(b, N), fill(c, N);
  for (int i = 0; i < N; i += opaque(1)) kind[i] = i * i / 7 % 3;
  // CHECK: ferrite: either:{{[0-9]+}}: optimized version ran
  either(opaque(N), m, a, b, c);
  // CHECK-NEXT: ferrite: one_of_three:{{[0-9]+}}: optimized version ran
  one_of_three(opaque(N), kind, a, b, c);
  // CHECK-NEXT: ferrite: selected:{{[0-9]+}}: optimized version ran
  selected(opaque(N), kind, a, b);
  show("a", a, sizeof a), show("b", b, sizeof b), show("c", c, sizeof c);
  // CHECK-NEXT: ferrite: selected:{{[0-9]+}}: original ran; failed check: overlap
  selected(opaque(N), kind, a + opaque(1), a);
  show("a", a, sizeof a);
}

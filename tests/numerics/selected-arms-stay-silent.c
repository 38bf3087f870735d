// LLVM turns `d != 0 ? x / d : 0` into a division and a selection. New code must not divide by zero,
// whether the test is invariant, or stands in control flow that is copied whole.
//
// RUN: %same %s %force %trace %disable=vectorizer | FileCheck %s --implicit-check-not="original ran"
// RUN: %if x86_64 %{ %same %s %force %trace %disable=vectorizer -march=x86-64 | FileCheck %s %}

#include "check.h"
#include <fenv.h>

enum { N = 40 };
static float a[N], b[N], c[N][N];

NOINLINE void invariant(int n, float d) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float x = a[j], y = b[j], q = d > 0 ? x / d : y;
      c[i][j] = (q > -9 && q < 9 ? (int)q : 0) + (y > -9 && y < 9 ? (int)y : 0);
    }
}

NOINLINE void copied(int n, float u) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0, y = b[j];
      for (int k = (int)a[j] & 1; k < 3 + (sum < 0); k++)
        sum += k > 0 ? u / k : y;
      c[i][j] = sum;
    }
}

__attribute__((optnone, noinline)) static void report(void) {
  fprintf(stderr, "division by zero: %d\n", fetestexcept(FE_DIVBYZERO) != 0);
  show("c", c, sizeof c);
  feclearexcept(FE_ALL_EXCEPT);
}

__attribute__((optnone)) int main(void) {
  fill(a, N), fill(b, N);
  // CHECK: ferrite: invariant{{.*}}: optimized version ran
  // CHECK-NEXT: division by zero: 0
  invariant(N, 0), report();
  // CHECK: ferrite: copied{{.*}}: optimized version ran
  // CHECK-NEXT: division by zero: 0
  copied(N, 1), report();
}

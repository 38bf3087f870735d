// LLVM turns `d != 0 ? x / d : 0` into a division and a selection. New code must raise nothing for the
// arm that is not taken, whether the test is invariant, or stands in control flow that is copied whole.
//
// DEFINE: %{flags} = %force %trace %disable=vectorizer -fno-unroll-loops
// RUN: %same %s %{flags} | FileCheck %s --implicit-check-not="original ran"
// RUN: %same %s %force %trace | FileCheck %s
// RUN: %if avx2 %{ %same %s %{flags} -march=x86-64-v3 -fno-math-errno | FileCheck %s %}
// RUN: %if avx512f %{ %same %s %{flags} -march=x86-64-v4 -fno-math-errno | FileCheck %s %}

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 40 };
static float a[N], b[N], c[N][N];

NOINLINE void invariant(int n, int is_small) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float x = a[j] * 0x1p60f;
      int q = is_small ? (int)x : j;
      for (int k = 1; k < (int)(b[j] + 4); k *= 2) q = q % 100 * 3 + 1;
      c[i][j] = q;
    }
}

NOINLINE void copied(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float x = a[j];
      int sum = 0;
      for (int k = 1; k < (int)(b[j] + 9); k *= 2) x *= 0x1p20f, sum ^= x * x < 1e9 ? (int)x : k;
      c[i][j] = sum;
    }
}

NOINLINE float bounded(float x) { return x < 9 ? x : 9; }

NOINLINE void hoisted(int n, float u) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = (int)(b[j] + 4); k-- > 0;)
        for (int step = (int)(a[j] + 2); step < 8; step++) sum += bounded(k > 0 ? u / k : b[step]);
      c[i][j] = sum;
    }
}

NOINLINE void reciprocal(long n, double *restrict y, const double *xs, const int *counts) {
  for (long i = 0; i < n; i++) {
    double x = xs[i], d = xs[i + 1], sum = 0;
    for (int k = counts[i]; k > 1; k >>= 1)
      sum += k & 1 ? d != 0 ? x != 0 ? x != d ? x != -d ? 1 / (x * x - d * d) + 1 / x + 1 / d
                                                        : 1 : 2 : 3 : 4 : 5;
    y[i] = sum;
  }
}

NOINLINE void compared_quietly(int n, double y[restrict n][n], double x[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double own = x[i][j], sum = 0;
      int k = (int)(a[j] + 20);
      do {
        if (isgreater(own, 0)) sum += sqrt(own);
        sum += 1;
      } while (k >>= 1);
      y[i][j] = sum;
    }
}

__attribute__((optnone, noinline)) static void report(void) {
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));
  show("c", c, sizeof c);
  feclearexcept(FE_ALL_EXCEPT);
}

__attribute__((optnone)) int main(void) {
  fill(a, N), fill(b, N);
  // CHECK: ferrite: invariant{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  invariant(N, 0), report();
  // CHECK: ferrite: copied{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  copied(N), report();
  // CHECK: ferrite: hoisted{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  hoisted(N, 1), report();
  static double x[N][N], y[N][N];
  static int counts[N];
  for (int i = 0; i < N; i++) x[0][i] = i % 5 - 2, counts[i] = 5 + i;
  // CHECK: ferrite: reciprocal{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  reciprocal(N, y[0], x[0], counts), report(), show("y", y, sizeof y);
  for (int i = 0; i < N * N; i++) x[i / N][i % N] = i % 7 ? i : NAN;
  // CHECK: ferrite: compared_quietly{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  compared_quietly(N, y, x), report(), show("y", y, sizeof y);
}

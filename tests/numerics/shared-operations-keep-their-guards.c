// Where `d > 0`, LLVM takes the quotient itself for `d != 0 ? x / d : x`. It also makes one root of
// two that are guarded in different ways. Each use keeps its own guard. And a product that is invariant once
// its loop is unrolled stays under the test of the loop around that.
//
// RUN: %same %s %force %trace %disable=vectorizer -ffp-contract=off -fno-math-errno | FileCheck %s --check-prefixes=CHECK,NEST
// RUN: %same %s %force %trace %disable=scops -fno-math-errno | FileCheck %s --check-prefixes=CHECK,LANES

#include "check.h"
#include <fenv.h>
#include <limits.h>
#include <math.h>

enum { N = 64 };

static NOINLINE double settle(double x, double y, double *out) {
  if (y > 0) return *out;
  *out = y < x ? y : x;
  return y + y;
}

NOINLINE void divide(int n, double limit, const double *a, const double *b, double *restrict c) {
  for (int i = 0; i < n; i++) {
    double d = a[i] - 1, x = b[i] + 1;
    if (d != 0) x /= d;
    if (x < limit) {
      x += x > 0.25 ? x : 0.25;
    } else {
      *(d > 0 ? &d : &x) = x + x;
      d -= settle(b[i + 1] * x, d, &d);
    }
    c[i] = x + d;
  }
}

static NOINLINE double ratio(double x, double d) { return x / d + 1; }

NOINLINE void signs(int n, const double *a, const double *b, double *restrict c) {
  for (int i = 0; i < n; i++) {
    double x = b[i], d = a[i] - 1, y = 1;
    y += d > 0 ? ratio(x, d) : 0;
    y *= d < 0 ? ratio(x, d) : 3;
    y -= d > 1 ? ratio(x, d) : x;
    c[i] = y * (d < -1 ? ratio(x, d) : 5);
  }
}

NOINLINE void roots(int n, const double *a, const double *b, double *restrict c) {
  for (int i = 0; i < n; i++) {
    double x = a[i] - 1, y = b[i];
    if (!(x >= 0) || sqrt(x) > 0.5) {
      if (x != 1) continue;
      y *= b[i + 1];
    } else {
      y = b[i + 1] / y;
    }
    double r = sqrt(x);
    for (int k = 1; k < (int)y; k *= 2) c[i] += r;
  }
}

// One quotient serves `x > 2`, which is used only where `keeps` holds, and `x > 3`.
NOINLINE void weaker(int n, const double *xs, const double *ys, const int *keeps, double (*restrict to)[N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double x = xs[j] + 3, y = ys[i], s = 0, t = 0;
      int keep = keeps[j];
      do {
        double a = x > 2 ? y / x : 0, b = x > 3 ? y / x : 7;
        s = keep ? s + a : y;
        t += b;
        x -= 1;
      } while (x > 4);
      to[i][j] = s + t;
    }
}

// `x < m` implies `x < m + 2` only where that sum is computed.
NOINLINE void wrap(int n, const int *limits, const double *ys, double (*restrict to)[N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int x = i, m = limits[j];
      double y = ys[j] + 9, s = 0, t = 0;
      do {
        s += m < 1000 && x < m + 2 ? 3 / y : 0;
        t += x < m ? 3 / y : 7;
        y -= 1, x++, m--;
      } while (y > 4);
      to[i][j] = s + t;
    }
}

NOINLINE void grow(int n, const double *restrict w, double (*restrict y)[N][3]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int c = 0; c < 3; c++) y[i][k][c] += w[c] > 0 ? exp(w[c]) : w[c];
}

NOINLINE void iterate(int n, int m, double (*restrict y)[3]) {
  for (int i = 0; i < n; i++) {
    double v[] = {0.13, 0.7, 0.13}, w[] = {0.91, 0.7, 0.13}, u[] = {0.59, 0.3, 0.13};
    for (int k = 0; k < m; k++) {
      for (int c = 0; c < 3; c++) v[c] = w[c] * w[c] - v[(c + 1) % 3];
      double t = 0;
      for (int c = 0; c < 3; c++) t += v[c] * u[c];
      w[0] = t;
    }
    for (int c = 0; c < 3; c++) y[i][c] = v[c] + w[c];
  }
}

__attribute__((optnone)) int main(void) {
  static double a[N], b[N + 1], c[N], y[N][3];
  for (int i = 0; i < N; i++) a[i] = i % 3, b[i] = i % 7 + 1;
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: divide{{.*}}: optimized version ran
  // CHECK-NEXT: raised: 0
  divide(N, 2, a, b, c);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO));
  show("c", c, sizeof c);
  feclearexcept(FE_ALL_EXCEPT);
  // LANES: ferrite: roots{{.*}}: optimized version ran
  // LANES-NEXT: raised: 0
  roots(N, a, b, c);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_INVALID));
  show("c", c, sizeof c);
  // LANES: ferrite: signs{{.*}}: optimized version ran
  // LANES-NEXT: raised: 0
  signs(N, a, b, c);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO));
  show("c", c, sizeof c);
  static int keeps[N] = {1, 0, 1};
  static double sums[N][N];
  // CHECK: ferrite: weaker{{.*}}: optimized version ran
  weaker(N, a, b, keeps, sums);
  show("sums", sums, sizeof sums);
  static const int limits[N] = {INT_MAX, 5, INT_MAX - 1};
  // CHECK: ferrite: wrap{{.*}}: optimized version ran
  wrap(N, limits, b, sums);
  show("sums", sums, sizeof sums);
  static double zeros[3], cells[N][N][3];
  feclearexcept(FE_ALL_EXCEPT);
  // NEST: ferrite: grow{{.*}}: optimized version ran
  // CHECK: raised: 0
  grow(N, zeros, cells);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT));
  feclearexcept(FE_ALL_EXCEPT);
  // NEST: ferrite: iterate{{.*}}: optimized version ran
  // CHECK: raised: 0
  iterate(N, 0, y);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_ALL_EXCEPT));
  show("y", y, sizeof y);
}

// A group would run most arms of a wide switch, each for a few lanes. That of a narrow one still pays.
//
// REQUIRES: avx512f
// RUN: %same %s -march=skylake-avx512 %trace | FileCheck %s

#include "check.h"

#define STEP(k) v = (v * x + k) / (1.5 + x * v * v);
#define ARM(k)                                                                                     \
  case k: {                                                                                        \
    double v = x;                                                                                  \
    STEP(k) STEP(k + 1) STEP(k + 2) y[i] = v, z[i] += v * k;                                       \
  } break;
#define ARMS(k) ARM(k) ARM(k + 1) ARM(k + 2) ARM(k + 3)

NOINLINE void wide(int n, const int *kind, const double *xs, double *y, double *z) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not vectorized: the cost model
  for (int i = 0; i < n; i++) {
    double x = xs[i];
    switch (kind[i]) { ARMS(0) ARMS(4) ARMS(8) ARMS(12) ARMS(16) ARMS(20) }
  }
}

NOINLINE void narrow(int n, const int *kind, const double *xs, double *y, double *z) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} loop vectorized
  for (int i = 0; i < n; i++) {
    double x = xs[i];
    switch (kind[i]) { ARM(1) ARM(2) ARM(3) }
  }
}

int main(void) {
  enum { N = 4099 };
  static double x[N], y[N], z[N];
  static int kind[N];
  fill(x, N);
  for (int i = 0; i < opaque(N); i++) kind[i] = i % 24;
  wide(opaque(N), kind, x, y, z);
  // CHECK: ferrite: narrow:{{[0-9]+}}: optimized version ran
  narrow(opaque(N), kind, x, y, z);
  show("y", y, sizeof y), show("z", z, sizeof z);
}

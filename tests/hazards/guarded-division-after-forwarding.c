// A forwarded constant removes the call that kept LLVM from vectorizing these loops. It would miscompile the
// first, and divide by zero in the second.
//
// REQUIRES: avx2
// RUN: %same %s | FileCheck %s
// RUN: %t.ferrite 2>&1 | FileCheck %s --check-prefix=FLAGS

#include "../constants/Inputs/observe.h"
#include <fenv.h>

enum { N = 1000 };
static long rows[4 * N], y[N];
static int c[N];
static float x[N], z[N];

struct options {
  int verbose;
  FIELDS
  unsigned table[16];
};

// CHECK: loads of {{.*}} replaced by constants
NOINLINE void ring(int n, unsigned head, unsigned size, unsigned i) {
  struct options s = {0};
  SET_FIELDS
  s.table[i & 15] = i;
  for (int k = 0; k < n; k++) {
    if (c[k] & s.verbose) observe(k);
    if (c[k] > 0) y[k] = rows[head % size * n + k];
  }
  observe(SUM);
  OBSERVE_TABLE(i);
}

// CHECK: loads of {{.*}} replaced by constants
NOINLINE void invert(int n, unsigned i) {
  struct options s = {0};
  SET_FIELDS
  s.table[i & 15] = i;
  for (int k = 0; k < n; k++) {
    if (c[k] & s.verbose) observe(k);
    if (x[k] != 0) z[k] = 1 / x[k];
  }
  observe(SUM);
  OBSERVE_TABLE(i);
}

__attribute__((optnone)) int main(void) {
  for (int k = 0; k < 4 * N; k++) rows[k] = k, x[k % N] = c[k % N] = k % N % 3;
  ring(N, 7, 3, 9);
  invert(N, 9);
  // FLAGS: raised: 0
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO));
  show("y", y, sizeof y);
  show("z", z, sizeof z);
}

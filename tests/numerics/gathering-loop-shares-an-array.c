// LLVM vectorizes the first loop only while it knows that `shared` does not escape. Its scalar version
// would round otherwise.
//
// REQUIRES: avx2
// RUN: %same %s -march=x86-64-v3 -ffp-contract=fast | FileCheck %s
// RUN: %same %s -march=x86-64-v3 %trace | FileCheck %s --check-prefix=FIXED

#include "check.h"

double sums[400], *target = sums, out[400];
int at[400];
static double shared[400];

NOINLINE void update(double w, double v) {
  double *to = target;
  for (int i = 0; i < 64; i++) {
    double a = shared[2L * at[i]], b = shared[2L * at[i] + 1];
    to[2 * i] += w * a - v * b, to[2 * i + 1] += w * b + v * a;
  }
}

NOINLINE void grow(int n, double w) {
  // CHECK: :[[@LINE+2]]:{{.*}} not vectorized: LLVM rounds
  // FIXED: ferrite: grow:[[@LINE+1]]: optimized version ran
  for (int i = 0; i < n; i++) {
    double q = __builtin_fabs(shared[2 * i]) + 1;
    while (q < 100) q = q * w + 1 / q;
    out[i] = q;
  }
}

__attribute__((optnone)) int main(void) {
  for (int i = 0; i < 400; i++) sums[i] = i / 7., shared[i] = sums[i] / 3, at[i] = i * 7 % 199;
  update(1.2345, 0.713), grow(190, 1.2345);
  show("sums", sums, sizeof sums), show("out", out, sizeof out);
}

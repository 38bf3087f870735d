// LLVM inverts `d != 0`, which puts that test after the division that it guards.
//
// RUN: %same %s -O2 %force %trace %disable=scops | FileCheck %s

#include "../loops/Inputs/arrays.h"
#include <fenv.h>

static NOINLINE double helper(double v) { return v * v; }

NOINLINE void count(int n, int m, int u, const double *a, const long *limit, const long *keys,
                    long *total, double *y) {
  long sum = -1;
  for (int i = 0; i < n; i++) {
    long own = limit[i];
    for (int k = 0; k < m; k++)
      for (int j = 0; !(a[i * m + k] > own) && ++j < 7;) {
        if (a[i * m + k] != 0 && u / a[i * m + k] > 1) *total = sum += keys[i * m + k] ^ own;
        if ((double)own < 0.5) break;
      }
    y[i] = helper(own);
  }
}

__attribute__((optnone)) int main(void) {
  static double a[70 * 3];
  static long limit[70], keys[70 * 3], total;
  for (int i = 0; i < 70; i++) limit[i] = 2 + i % 2, a[3 * i] = i % 2, keys[3 * i] = i;
  // CHECK: ferrite: count:13: optimized version ran
  // CHECK: raised: 0
  feclearexcept(FE_ALL_EXCEPT);
  count(70, 3, 2, a, limit, keys, &total, B);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO) != 0);
  printf("%ld\n", total);
}

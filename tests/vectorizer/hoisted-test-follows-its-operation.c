// LLVM takes the quotient out of the inner loop, and then its test.
//
// RUN: %same %s -O2 -fno-unroll-loops %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 100 };

NOINLINE void count(int n, int times, const float *restrict d, const float *restrict x,
                    float *restrict products, int *restrict counts) {
  for (int i = 0; i < n; i++) {
    float divisor = d[i];
    int total = counts[i], k = 0;
    do {
      products[i] *= total * x[i];
      if (!(fabsf(divisor) > 0.25f)) goto done;
      total += (int)(x[i] / divisor);
    } while (times >= 2 && ++k < 4);
    total = k;
  done:
    counts[i] = total;
  }
}

__attribute__((optnone)) int main(void) {
  static float d[N], x[N], products[N];
  static int counts[N];
  for (int i = 0; i < N; i++) d[i] = i % 3, x[i] = i % 7 + 1, products[i] = 1, counts[i] = i;
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: count:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  count(N, 2, d, x, products, counts);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));
  show("products", products, sizeof products), show("counts", counts, sizeof counts);
}

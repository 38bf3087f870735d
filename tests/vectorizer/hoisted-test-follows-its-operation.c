// The inner loops are left with a quotient that LLVM has hoisted, and with its test after it.
//
// REQUIRES: avx2
// RUN: %same %s -O2 -march=x86-64-v3 -fno-unroll-loops %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <fenv.h>
#include <math.h>

enum { N = 100 };

struct arrays {
  const float *restrict divisors;
  float *restrict products;
  int *restrict counts;
};

NOINLINE void count(int n, int times, struct arrays *all, const float *restrict x) {
  for (int i = 0; i < n; i++) {
    int total = all->divisors[i] > 5, outer = 0;
    do {
      int inner = 0;
      do {
        all->products[i] *= total * x[i];
        if (!(fabsf(all->divisors[i]) > 0.25f)) goto done;
        float quotient = x[i] / all->divisors[i];
        total += fabsf(quotient) < 0x1p31f ? (int)quotient : 0;
      } while (times >= 2 && ++inner < 4);
      total = inner;
      if ((total & 3) == 0) goto done;
    } while (times == 1 && ++outer < 16);
  done:
    all->counts[i] = total;
  }
}

__attribute__((optnone)) int main(void) {
  static float divisors[N], x[N], products[N];
  static int counts[N];
  for (int i = 0; i < N; i++) divisors[i] = i % 3, x[i] = i % 7 + 1, products[i] = 1;
  feclearexcept(FE_ALL_EXCEPT);
  // CHECK: ferrite: count:{{[0-9]+}}: optimized version ran
  // CHECK: raised: 0
  count(96, 2, &(struct arrays){divisors, products, counts}, x);
  fprintf(stderr, "raised: %d\n", fetestexcept(FE_DIVBYZERO | FE_INVALID));
  show("products", products, sizeof products), show("counts", counts, sizeof counts);
}

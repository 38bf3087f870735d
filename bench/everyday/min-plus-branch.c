// A min-plus product that keeps its best value under a test.
#include "driver.h"

#include <float.h>

KERNEL void step(float *r, const float *d, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      r[n * i + j] = FLT_MAX;
      for (int k = 0; k < n; ++k) {
        float via = d[n * i + k] + d[n * k + j];
        if (via < r[n * i + j])
          r[n * i + j] = via;
      }
    }
}

void benchmark(void) {
  int n = SIZE(450);
  float *d = new_input(F32, n, n), *r = new_output(F32, n, n);
  TIME(step(r, d, n));
}

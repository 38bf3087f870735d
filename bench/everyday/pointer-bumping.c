// A product that walks its operands with pointers.
#include "driver.h"

KERNEL void multiply(const float *a, const float *b, float *out, int n, int m, int p) {
  for (int i = 0; i < n; i++, a += p)
    for (int j = 0; j < m; j++) {
      const float *x = a, *y = b + j, *end = a + p;
      float sum = 0;
      while (x < end) {
        sum += *x++ * *y;
        y += m;
      }
      *out++ = sum;
    }
}

void benchmark(void) {
  int n = SIZE(500);
  float *a = new_input(F32, n, n), *b = new_input(F32, n, n), *c = new_output(F32, n, n);
  TIME(multiply(a, b, c, n, n, n));
}

// Blurs an image with a second-order recursive filter, run in both directions along the rows and
// then along the columns.
// Group: stencils
#include "driver.h"

KERNEL void blur(int n, int m, float gain, float a1, float a2, float out[n][m], float in[n][m]) {
  for (int i = 0; i < n; i++) {
    float last = 0, before_last = 0;
    for (int j = 0; j < m; j++) {
      out[i][j] = gain * in[i][j] + a1 * last + a2 * before_last;
      before_last = last;
      last = out[i][j];
    }
    last = before_last = 0;
    for (int j = m - 1; j >= 0; j--) {
      out[i][j] = gain * out[i][j] + a1 * last + a2 * before_last;
      before_last = last;
      last = out[i][j];
    }
  }

  for (int j = 0; j < m; j++) {
    float last = 0, before_last = 0;
    for (int i = 0; i < n; i++) {
      out[i][j] = gain * out[i][j] + a1 * last + a2 * before_last;
      before_last = last;
      last = out[i][j];
    }
    last = before_last = 0;
    for (int i = n - 1; i >= 0; i--) {
      out[i][j] = gain * out[i][j] + a1 * last + a2 * before_last;
      before_last = last;
      last = out[i][j];
    }
  }
}

void benchmark(void) {
  int n = SIZE(1003), m = SIZE(997);
  void *in = new_input(F32, n, m), *out = new_output(F32, n, m);
  // A double pole at 0.7, and a gain of one for a constant image.
  TIME(blur(n, m, 0.09f, 1.4f, -0.49f, out, in));
}

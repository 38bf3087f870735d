// A convolution layer with padding tests, a bias and a ReLU.
#include "driver.h"

KERNEL void conv2d(const float *in, const float *weights, const float *bias, float *out, int cin,
                   int cout, int h, int w, int size) {
  int pad = size / 2;
  for (int oc = 0; oc < cout; oc++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float sum = bias[oc];
        for (int ic = 0; ic < cin; ic++)
          for (int ky = 0; ky < size; ky++)
            for (int kx = 0; kx < size; kx++) {
              int iy = y + ky - pad, ix = x + kx - pad;
              if (iy >= 0 && iy < h && ix >= 0 && ix < w)
                sum +=
                    in[(ic * h + iy) * w + ix] * weights[((oc * cin + ic) * size + ky) * size + kx];
            }
        out[(oc * h + y) * w + x] = sum > 0 ? sum : 0;
      }
}

void benchmark(void) {
  int cin = SIZE(32), cout = SIZE(48), n = SIZE(56);
  float *in = new_input(F32, cin, n * n), *weights = new_input(F32, cout * cin, 9);
  float *bias = new_input(F32, 1, cout), *out = new_output(F32, cout, n * n);
  TIME(conv2d(in, weights, bias, out, cin, cout, n, n, opaque(3)));
}

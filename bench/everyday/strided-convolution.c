// A strided, padded convolution layer with bias and leaky ReLU.
#include "driver.h"

typedef struct {
  int c, h, w, n, size, stride, pad;
  float *weights, *biases;
} layer;
KERNEL void forward(const layer *l, const float *in, float *out) {
  int oh = (l->h + 2 * l->pad - l->size) / l->stride + 1;
  int ow = (l->w + 2 * l->pad - l->size) / l->stride + 1;
  for (int f = 0; f < l->n; f++)
    for (int y = 0; y < oh; y++)
      for (int x = 0; x < ow; x++) {
        float sum = l->biases[f];
        for (int c = 0; c < l->c; c++)
          for (int ky = 0; ky < l->size; ky++)
            for (int kx = 0; kx < l->size; kx++) {
              int iy = y * l->stride + ky - l->pad, ix = x * l->stride + kx - l->pad;
              if (iy < 0 || iy >= l->h || ix < 0 || ix >= l->w)
                continue;
              sum += in[(c * l->h + iy) * l->w + ix] *
                     l->weights[((f * l->c + c) * l->size + ky) * l->size + kx];
            }
        out[(f * oh + y) * ow + x] = sum > 0 ? sum : 0.1f * sum;
      }
}
void benchmark(void) {
  int s = SIZE(80), o = (s + 1) / 2;
  layer l = {32, s, s, 64, 3, 2, 1, new_input(F32, 64, 32 * 9), new_input(F32, 1, 64)};
  float *in = new_input(F32, 32 * s, s), *out = new_output(F32, 64 * o, o);
  TIME(forward(&l, in, out));
}

// An 8-bit layer with zero points, a bias, a scale and a clamp.
#include "driver.h"

KERNEL void fully_connected(unsigned batch, unsigned inputs, unsigned outputs, const uint8_t *x,
                            const int8_t *weights, const int32_t *bias, int zero, float scale,
                            uint8_t *y) {
  for (unsigned b = 0; b < batch; b++)
    for (unsigned o = 0; o < outputs; o++) {
      int32_t acc = bias[o];
      for (unsigned i = 0; i < inputs; i++)
        acc += (x[b * inputs + i] - zero) * weights[i * outputs + o];
      int value = (int)(acc * scale) + 128;
      if (value < 0)
        value = 0;
      if (value > 255)
        value = 255;
      y[b * outputs + o] = value;
    }
}

void benchmark(void) {
  int batch = SIZE(300), inputs = SIZE(700), outputs = SIZE(500);
  void *x = new_input(I8, batch, inputs), *w = new_input(I8, inputs, outputs);
  void *bias = new_input(I32, 1, outputs), *y = new_output(I8, batch, outputs);
  TIME(fully_connected(batch, inputs, outputs, x, w, bias, opaque(3), 1e-4f, y));
}

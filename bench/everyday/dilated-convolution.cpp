// A causal dilated convolution with its bounds in members and an activation lambda.
#include "driver.h"
#include <algorithm>
#include <vector>

struct Conv1d {
  int in_ch, out_ch, kernel, dilation;
  const float *w, *bias;
  template <class Act> KERNEL void forward(const float *x, float *y, int len, Act act) const {
    for (int o = 0; o < out_ch; ++o)
      for (int t = 0; t < len; ++t) {
        float acc = bias[o];
        for (int c = 0; c < in_ch; ++c)
          for (int k = 0; k < kernel; ++k) {
            int src = t - k * dilation;
            if (src >= 0)
              acc += w[(o * in_ch + c) * kernel + k] * x[c * len + src];
          }
        y[o * len + t] = act(acc);
      }
  }
};
void benchmark() {
  int len = SIZE(2200), c = opaque(64);
  Conv1d conv{
      c, c, opaque(3), opaque(8), (float *)new_input(F32, c, c * 3), (float *)new_input(F32, 1, c)};
  auto *x = (float *)new_input(F32, c, len), *y = (float *)new_output(F32, c, len);
  TIME(conv.forward(x, y, len, [](float v) { return std::max(v, 0.0f); }));
}

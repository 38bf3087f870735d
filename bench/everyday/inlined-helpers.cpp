// A layer with its bounds in members, built from a helper and a lambda.
#include "driver.h"

#include <algorithm>
#include <vector>

template <typename T> T dot(const T *x, const T *y, int n) {
  T sum = 0;
  for (int i = 0; i < n; ++i)
    sum += x[i] * y[i];
  return sum;
}

template <typename F> void for_each_index(int n, F body) {
  for (int i = 0; i < n; ++i)
    body(i);
}

struct Dense {
  int inputs, outputs;
  std::vector<float> weights, bias;

  KERNEL void forward(const float *x, float *y, int batch) const {
    for_each_index(batch, [&](int b) {
      for_each_index(outputs, [&](int o) {
        float z = bias[o] + dot(&weights[o * inputs], x + b * inputs, inputs);
        y[b * outputs + o] = std::max(z, 0.0f);
      });
    });
  }
};

void benchmark() {
  int batch = SIZE(250), inputs = SIZE(780), outputs = SIZE(500);
  Dense layer{inputs, outputs, std::vector<float>(inputs * outputs), std::vector<float>(outputs)};
  use_as_input(F32, layer.weights.data(), layer.weights.size() * sizeof(float));
  use_as_input(F32, layer.bias.data(), layer.bias.size() * sizeof(float));
  auto *x = (float *)new_input(F32, batch, inputs), *y = (float *)new_output(F32, batch, outputs);
  TIME(layer.forward(x, y, batch));
}

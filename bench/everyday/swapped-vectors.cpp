// A wave solver class that rotates three vectors in its time loop.
#include "driver.h"
#include <algorithm>
#include <vector>

class Wave {
  int nx_, ny_;
  float c2_ = 0.2f;
  std::vector<float> prev_, cur_, next_;
  void step() {
    auto id = [this](int i, int j) { return i * ny_ + j; };
    for (int i = 1; i + 1 < nx_; ++i)
      for (int j = 1; j + 1 < ny_; ++j) {
        float lap = cur_[id(i - 1, j)] + cur_[id(i + 1, j)] + cur_[id(i, j - 1)] +
                    cur_[id(i, j + 1)] - 4 * cur_[id(i, j)];
        next_[id(i, j)] = 2 * cur_[id(i, j)] - prev_[id(i, j)] + c2_ * lap;
      }
    std::swap(prev_, cur_);
    std::swap(cur_, next_);
  }

public:
  Wave(int nx, int ny, const float *u)
      : nx_(nx), ny_(ny), prev_(u, u + nx * ny), cur_(prev_), next_(prev_) {}
  KERNEL void run(int steps) {
    for (int s = 0; s < steps; ++s)
      step();
  }
  const std::vector<float> &field() const { return cur_; }
};
void benchmark() {
  int n = SIZE(1500);
  auto *u = (float *)new_input(F32, n, n), *o = (float *)new_output(F32, n, n);
  TIME(Wave w(n, n, u); w.run(opaque(90)); std::copy(w.field().begin(), w.field().end(), o));
}

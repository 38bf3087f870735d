// A transpose through accessors that check their indices and throw.
#include "driver.h"

#include <stdexcept>
#include <vector>

struct Grid {
  int width, height;
  std::vector<float> cells;
  float &at(int x, int y) {
    if (x < 0 || x >= width || y < 0 || y >= height)
      throw std::out_of_range("Grid::at");
    return cells[y * width + x];
  }
};

KERNEL void transpose(Grid &in, Grid &out) {
  for (int y = 0; y < in.height; ++y)
    for (int x = 0; x < in.width; ++x)
      out.at(y, x) = in.at(x, y);
}

void benchmark() {
  int w = SIZE(2560), h = SIZE(1440);
  static Grid in{w, h, std::vector<float>(w * h)}, out{h, w, std::vector<float>(w * h)};
  use_as_input(F32, in.cells.data(), in.cells.size() * sizeof(float));
  use_as_output(F32, out.cells.data(), out.cells.size() * sizeof(float));
  TIME(transpose(in, out));
}

// A contraction over two indices of a tensor template.
#include "driver.h"

#include <array>
#include <vector>

template <typename T> struct Tensor3 {
  std::array<int, 3> shape;
  std::vector<T> values;
  Tensor3(int a, int b, int c) : shape{a, b, c}, values(size_t(a) * b * c) {}
  T &at(int i, int j, int k) { return values[(size_t(i) * shape[1] + j) * shape[2] + k]; }
};

template <typename T> KERNEL void contract(Tensor3<T> &a, Tensor3<T> &b, std::vector<T> &c) {
  const int m = b.shape[2];
  for (int i = 0; i < a.shape[0]; ++i)
    for (int j = 0; j < m; ++j) {
      T total{};
      for (int k = 0; k < a.shape[1]; ++k)
        for (int l = 0; l < a.shape[2]; ++l)
          total += a.at(i, k, l) * b.at(l, k, j);
      c[i * m + j] = total;
    }
}

void benchmark() {
  int n = SIZE(260), k = SIZE(30), l = SIZE(36);
  static Tensor3<double> a(n, k, l), b(l, k, n);
  static std::vector<double> c(n * n);
  use_as_input(F64, a.values.data(), a.values.size() * sizeof(double));
  use_as_input(F64, b.values.data(), b.values.size() * sizeof(double));
  use_as_output(F64, c.data(), c.size() * sizeof(double));
  TIME(contract(a, b, c));
}

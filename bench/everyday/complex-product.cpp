// A product of std::complex matrices.
#include "driver.h"

#include <complex>
#include <vector>

using Complex = std::complex<double>;

KERNEL void multiply(int n, const std::vector<Complex> &a, const std::vector<Complex> &b,
                     std::vector<Complex> &c) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      Complex sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void benchmark() {
  int n = SIZE(330);
  static std::vector<Complex> a(n * n), b(n * n), c(n * n);
  use_as_input(F64, a.data(), a.size() * sizeof(Complex));
  use_as_input(F64, b.data(), b.size() * sizeof(Complex));
  use_as_output(F64, c.data(), c.size() * sizeof(Complex));
  TIME(multiply(n, a, b, c));
}

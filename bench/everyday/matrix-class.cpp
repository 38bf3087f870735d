// A matrix class with operator() and live assertions.
#include "driver.h"

#include <cassert>
#include <vector>

class Matrix {
public:
  Matrix(size_t rows, size_t cols) : rows_(rows), cols_(cols), data_(rows * cols) {}
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  double *data() { return data_.data(); }
  double &operator()(size_t i, size_t j) {
    assert(i < rows_ && j < cols_);
    return data_[i * cols_ + j];
  }
  double operator()(size_t i, size_t j) const {
    assert(i < rows_ && j < cols_);
    return data_[i * cols_ + j];
  }

private:
  size_t rows_, cols_;
  std::vector<double> data_;
};

KERNEL void multiply_add(const Matrix &a, const Matrix &b, Matrix &c) {
  assert(a.cols() == b.rows());
  for (size_t i = 0; i < a.rows(); ++i)
    for (size_t j = 0; j < b.cols(); ++j)
      for (size_t k = 0; k < a.cols(); ++k)
        c(i, j) += a(i, k) * b(k, j);
}

void benchmark() {
  size_t n = SIZE(450);
  static Matrix a(n, n), b(n, n), c(n, n);
  use_as_input(F64, a.data(), n * n * sizeof(double));
  use_as_input(F64, b.data(), n * n * sizeof(double));
  use_as_output(F64, c.data(), n * n * sizeof(double));
  TIME(multiply_add(a, b, c));
}

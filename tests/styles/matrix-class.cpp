// A matrix class's assertions are checked before the nest. If one would fail, the original runs and
// stops at the same element.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

#include <cassert>
#include <csignal>
#include <vector>

class Matrix {
public:
  Matrix(size_t rows, size_t cols) : rows_(rows), cols_(cols), data_(rows * cols) {
    fill(data_.data(), data_.size());
  }
  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  double &operator()(size_t i, size_t j) {
    assert(i < rows_ && j < cols_);
    return data_[i * cols_ + j];
  }
  void print() const { show("matrix", data_.data(), data_.size() * sizeof(double)); }

private:
  size_t rows_, cols_;
  std::vector<double> data_;
};

NOINLINE void multiply(Matrix &c, Matrix &a, Matrix &b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (size_t i = 0; i < a.rows(); i++)
    for (size_t j = 0; j < b.cols(); j++)
      for (size_t k = 0; k < a.cols(); k++) c(i, j) += a(i, k) * b(k, j);
}

static Matrix too_short(66, 61);

static void print_and_exit(int) {
  too_short.print();
  exit(0);
}

int main() {
  Matrix a(67, 71), b(71, 61), c(67, 61);
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  multiply(c, a, b);
  c.print();

  signal(SIGABRT, print_and_exit);
  // CHECK-NEXT: original ran; failed check:
  // CHECK-NEXT: Assertion
  multiply(too_short, a, b);
  return 1;
}

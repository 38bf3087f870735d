// A bound that is the size of a row is taken to be the same for all rows, and that is checked.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

#include <vector>

using Table = std::vector<std::vector<double>>;

NOINLINE void multiply(Table &c, const Table &a, const Table &b) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < c[i].size(); j++) {
      double sum = 0;
      for (size_t k = 0; k < a[i].size(); k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}

static Table new_table(size_t rows, size_t cols) {
  Table table(rows, std::vector<double>(cols));
  for (auto &row : table) fill(row.data(), cols);
  return table;
}

static void compare(Table c, const Table &a, const Table &b) {
  multiply(c, a, b);
  for (auto &row : c) show("row", row.data(), row.size() * sizeof(double));
}

int main() {
  Table a = new_table(67, 71), b = new_table(71, 61), c = new_table(67, 61);
  // CHECK: ferrite: {{.*}}multiply{{.*}}: optimized version ran
  compare(c, a, b);

  Table ragged = a;
  ragged.back().pop_back();
  // CHECK-NEXT: original ran; failed check: row length
  compare(c, ragged, b);

  c[30].clear();
  // CHECK-NEXT: original ran; failed check: row length
  compare(c, a, b);
}

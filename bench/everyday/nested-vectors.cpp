// Distances between points that are vectors in a vector.
#include "driver.h"

#include <cmath>
#include <vector>

using Table = std::vector<std::vector<double>>;

KERNEL void distances(const Table &points, const Table &centres, Table &out) {
  for (size_t i = 0; i < points.size(); ++i)
    for (size_t j = 0; j < centres.size(); ++j) {
      double sum = 0;
      for (size_t k = 0; k < points[i].size(); ++k) {
        double d = points[i][k] - centres[j][k];
        sum += d * d;
      }
      out[i][j] = std::sqrt(sum);
    }
}

void benchmark() {
  size_t n = SIZE(900), m = SIZE(500), d = SIZE(130);
  static Table points(n, std::vector<double>(d)), centres(m, std::vector<double>(d));
  static Table out(n, std::vector<double>(m));
  for (Table *table : {&points, &centres})
    for (auto &row : *table)
      use_as_input(F64, row.data(), d * sizeof(double));
  for (auto &row : out)
    use_as_output(F64, row.data(), m * sizeof(double));
  TIME(distances(points, centres, out));
}

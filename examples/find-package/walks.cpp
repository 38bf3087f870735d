// Counts the walks of two steps in a graph, by squaring its matrix.

#include <cstdio>
#include <vector>

using Matrix = std::vector<std::vector<float>>;

Matrix square(const Matrix &a) {
  const std::size_t n = a.size();
  Matrix result(n, std::vector<float>(n));
  for (std::size_t i = 0; i < n; i++)
    for (std::size_t j = 0; j < n; j++)
      for (std::size_t k = 0; k < n; k++) result[i][j] += a[i][k] * a[k][j];
  return result;
}

int main() {
  const Matrix complete(600, std::vector<float>(600, 1));
  std::printf("%g walks from the first node to the last\n", square(complete).front().back());
}

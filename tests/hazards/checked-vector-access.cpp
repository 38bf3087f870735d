// A checked access throws in the middle of a nest, and the caller looks at what was written so far.
//
// RUN: %same %s
// RUN: %same %s %force

#include <stdexcept>
#include <stdint.h>
#include <stdio.h>
#include <vector>

#define NOINLINE __attribute__((noinline))

static void show(const char *label, const void *data, size_t size) {
  uint64_t h = 14695981039346656037u;
  for (size_t i = 0; i < size; i++)
    h = (h ^ ((const unsigned char *)data)[i]) * 1099511628211u;
  printf("%s %016llx\n", label, (unsigned long long)h);
}

using Vector = std::vector<double>;
volatile size_t size = 110;

NOINLINE void transpose_add(size_t n, Vector &x, const Vector &y) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++) x.at(j * n + i) += y.at(i * n + j);
}

NOINLINE void multiply(size_t n, std::vector<Vector> &c, const Vector &x, const Vector &y) {
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n; j++)
      for (size_t k = 0; k < n; k++) c.at(i).at(j) += x.at(i * n + k) * y.at(k * n + j);
}

static Vector make(size_t count) {
  Vector v(count);
  for (size_t i = 0; i < count; i++) v[i] = double(i * 7919 % 1009) / 1013;
  return v;
}

int main() {
  size_t n = size;
  for (size_t missing : {0, 1, 47, 5000}) {
    Vector x = make(n * n - missing), y = make(n * n), flat;
    std::vector<Vector> c(n, make(n));
    try { transpose_add(n, x, y); } catch (const std::out_of_range &) { puts("sum threw"); }
    show("sum", x.data(), x.size() * sizeof(double));
    if (missing == 1) c[n / 2].resize(n / 3);
    try { multiply(n, c, y, x); } catch (const std::out_of_range &) { puts("product threw"); }
    for (const Vector &row : c) flat.insert(flat.end(), row.begin(), row.end());
    show("product", flat.data(), flat.size() * sizeof(double));
  }
}

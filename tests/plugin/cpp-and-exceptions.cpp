// A nest in a template is optimized between calls that throw. One that throws itself keeps its order.
//
// RUN: %same %s %trace | FileCheck %s

#include <vector>

#include "check.h"

struct Noisy {
  ~Noisy() { puts("unwound"); }
};

NOINLINE void require(bool holds) {
  if (!holds) throw 7;
}

template <typename T> NOINLINE void square(int n, std::vector<T> &result, const std::vector<T> &from) {
  Noisy noisy;
  require(n > 0);
  T *c = result.data();
  const T *a = from.data();
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized: {{.*}}register kernel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[k * n + j];
  require(n % 2 == 0);
}

NOINLINE void checked(int n, double *c) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} not optimized:
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      require(i + j < 100);
      c[i * n + j] *= 2;
    }
}

int main() {
  int n = opaque(67);
  std::vector<double> a(n * n), c(n * n);
  fill(a.data(), a.size());
  try {
    // CHECK: ferrite: {{.*}}square{{.*}}: optimized version ran
    square(n, c, a);
  } catch (int) {
    show("square", c.data(), c.size() * sizeof c[0]);
  }
  try {
    checked(n, c.data());
  } catch (int) {
    show("checked", c.data(), c.size() * sizeof c[0]);
  }
}

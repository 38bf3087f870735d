// Range-for over a vector is a counted loop.
//
// RUN: %same %s %trace | FileCheck %s

#include "check.h"

#include <vector>

NOINLINE void potentials(const std::vector<float> &points, const std::vector<float> &charges,
                         float *out) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} nest optimized:
  for (float x : points) {
    float sum = 0;
    for (float y : charges) sum += 1 / ((x - y) * (x - y) + 0.01f);
    *out++ = sum;
  }
}

int main() {
  std::vector<float> points(701), charges(703), out(701);
  fill(points.data(), points.size());
  fill(charges.data(), charges.size());
  // CHECK: ferrite: {{.*}}potentials{{.*}}: optimized version ran
  potentials(points, charges, out.data());
  show("apart", out.data(), out.size() * sizeof(float));
  // CHECK-NEXT: original ran; failed check: overlap
  potentials(points, charges, charges.data());
  show("in place", charges.data(), charges.size() * sizeof(float));
}

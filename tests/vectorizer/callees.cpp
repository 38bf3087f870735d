// Functions of the module run in lanes, though LLVM did not inline them.
//
// RUN: %same %s %force %trace %disable=scops | FileCheck %s

#include "check.h"
#include <vector>

struct Point {
  float x, y;
};

NOINLINE Point rotate(Point p, float by) { return {p.x - by * p.y, p.y + by * p.x}; }

struct Orbit {
  float radius;
  int limit;

  NOINLINE int follow(Point &p, float by) const {
    for (int k = 0; k < limit; k++) {
      if (p.x * p.x + p.y * p.y > radius) return k;
      p = rotate(p, by);
    }
    return -1;
  }
};

extern "C" NOINLINE void follow_all(Orbit orbit, std::vector<float> &y, const float *x) {
  // CHECK: :[[#FOLLOW_ALL:@LINE+1]]:{{.*}} loop vectorized: {{.*}}1 inner loop
  for (size_t i = 0; i < y.size(); i++) {
    Point p{x[i], y[i]};
    int steps = orbit.follow(p, x[i]);
    y[i] = p.x + steps;
  }
}

// The linker may pick another body for this one.
extern "C" __attribute__((weak)) float replaceable(float x) { return x * x; }

extern "C" NOINLINE void call_replaceable(int n, float *y) {
  // CHECK: :[[@LINE+1]]:{{.*}} loop not vectorized: {{.*}}replaceable
  for (int i = 0; i < n; i++) y[i] = replaceable(y[i]);
}

int main() {
  std::vector<float> x(203), y(203);
  fill(x.data(), x.size()), fill(y.data(), y.size());
  // CHECK: ferrite: follow_all:[[#FOLLOW_ALL]]: optimized version ran
  follow_all({2, 30}, y, x.data());
  call_replaceable(y.size(), y.data());
  show("y", y.data(), y.size() * sizeof y[0]);
}
